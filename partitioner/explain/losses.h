#pragma once

// What moving an op to another device would cost. It knows nothing of MLIR.

#include "partitioner/search/solver.h"

namespace tac {

struct Loss {
  /// The rise in the whole model's latency. Empty for the op's own device, and for devices that
  /// cannot run it.
  std::optional<double> us;
  /// The search ran with the op pinned to the device. Without `us`, it then found no plan.
  bool isSolved = false;
};

/// By graph, op and device.
using Losses = std::vector<std::vector<search::PerDevice<Loss>>>;

/// The losses if each op leaves its partition for one of its own, and no other op moves. Limits are
/// ignored. Takes time linear in the problem's size.
Losses lossesAlone(const search::Problem &problem, const search::Solution &solution);

struct ProblemOp {
  size_t graph;
  int op;
};

/// Solves again with each of `ops` pinned to each other device, in that order, while the budget
/// lasts. `solution` is the search's own. If that took more than the budget, the search runs again
/// only for ops that the user has named.
absl::Status solveLosses(search::Problem problem, const search::Solution &solution,
                         llvm::ArrayRef<ProblemOp> ops, bool areNamed,
                         const search::SolveOptions &options, Losses &losses);

} // namespace tac
