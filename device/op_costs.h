#pragma once

// Turns the times of a model's nodes into the costs of its ops.

#include "device/lab.h"

#include <tac/v1/problem.pb.h>

namespace tac::device {

/// A graph of the problem, and an op's index in it.
using OpId = std::pair<uint32_t, uint32_t>;

/// By operator of the file that holds `plan`, the op that it stands for. Only for those on
/// `device`.
std::map<Operator, OpId> opsByOperator(const v1::Plan &plan, llvm::StringRef device);

/// Three runs of one model.
struct Survey {
  /// From the model's file. The predicted time of an accelerator's partition is only that of its
  /// transfers.
  const v1::Plan &plan;
  /// With no node timed.
  double totalUs;
  /// As the plan has them, and with the partitions cut into single ops or short runs of them.
  llvm::ArrayRef<Node> whole;
  llvm::ArrayRef<Node> cut;
};

/// Gives `device` its launch cost and the cost of each op that ran on it. The cut run says how a
/// partition's time divides among its ops, and the whole run what they add up to.
void addOpCosts(const v1::Problem &problem, const Survey &survey, v1::Measurements::Device &device);

} // namespace tac::device
