#include "cost_models/target.h"

namespace tac {

bool Target::usesHalf() const {
  return (device.float_bytes() > 0 ? device.float_bytes() : device.tiling().float_bytes()) == 2;
}

bool Target::computesInHalf(const OpView &op) const {
  const auto isFloat = [](const TensorFacts *tensor) { return tensor->element.isFloat(); };
  return usesHalf() && (device.float_bytes() > 0 || llvm::any_of(op.tensors(), isFloat));
}

OpCost computeCostOf(llvm::ArrayRef<mlir::Operation *> ops, const ModelFacts &facts,
                     llvm::ArrayRef<Target> targets, int device) {
  const llvm::DenseSet<mlir::Operation *> together(ops.begin(), ops.end());
  OpCost total;
  for (mlir::Operation *op : ops) {
    const OpView view = facts.view(op);
    const TensorFacts *fused = device == 0 ? nullptr : fusedOperand(view);
    const bool joins = fused && together.contains(fused->value.getDefiningOp());
    total += targets[device].model.costOf(view, workOf(view),
                                          joins ? Fusion::WithProducer : Fusion::Alone);
  }
  return total;
}

} // namespace tac
