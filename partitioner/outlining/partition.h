#pragma once

#include "dialect/inference_type.h"
#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>

namespace tac {

/// A partition as ops of a module. `search::Partition` is the same as indices into a problem.
struct Partition {
  std::string interfaceName() const { return text("func_{0}", number); }
  std::string functionName() const {
    return text("func_{0}_{1}_{2}", number, device, inferenceType);
  }

  /// Of one block, in running order, without constants.
  std::vector<mlir::Operation *> ops;
  std::string device;
  llvm::StringRef inferenceType;
  /// Compute, launch and transfers.
  std::optional<double> costUs;
  /// Every op takes the partition's inference type, as on a device that computes all in float.
  bool isUniform = false;
  unsigned number = 0;
};

/// The identity of each op: its index in its graph of the problem, by which plans refer to it. The
/// ops that a rewrite makes inherit the identity of the op that they replace.
using OpIds = llvm::DenseMap<mlir::Operation *, int>;

/// Numbers partitions in order, passing over numbers that would repeat a name in `module`.
void numberPartitions(mlir::ModuleOp module, llvm::MutableArrayRef<Partition> partitions);

} // namespace tac
