#include "partitioner/problem/unwrappable_ops.h"

#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac {
namespace {

/// Follows a shape back through the integer ops that compute it.
void addShapeProducers(const ModelFacts &facts, Value shape, DenseSet<Operation *> &producers) {
  SmallVector<Value> pending = {shape};
  while (!pending.empty()) {
    const Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    const ElementType &element = facts.tensor(value).element;
    if (!op || facts.isConstant(op) ||
        (value != shape && !(element.isInteger() && element.bits >= 32)) ||
        !producers.insert(op).second)
      continue;
    if (!isOp(payloadOf(op), OpKind::Shape))
      llvm::append_range(pending, payloadOf(op)->getOperands());
  }
}

} // namespace

DenseSet<Operation *> findUnwrappableOps(const ModelFacts &facts, ArrayRef<GraphRegion> regions) {
  DenseSet<Operation *> unwrappable;
  DenseSet<Operation *> shapeProducers;
  // A body that holds an unwrappable op would take it into a composite, so callees are judged
  // first.
  DenseMap<Operation *, const GraphRegion *> regionOf;
  for (const GraphRegion &region : regions)
    regionOf[region.block->getParentOp()] = &region;
  DenseSet<Operation *> unwrappableFunctions;
  for (const func::FuncOp function : llvm::reverse(facts.calls().callersFirst())) {
    const GraphRegion *region = regionOf.lookup(function);
    if (!region)
      continue;
    for (Operation *op : region->ops) {
      const OpView view = facts.view(op);
      bool isUnwrappable = region->isHostOnly || facts.usesResources(op) ||
                           llvm::any_of(view.tensors(), [](auto *tensor) {
                             return tensor->variable || tensor->dynamic;
                           });
      view.op->walk([&](Operation *nested) {
        for (const auto &[role, callee] : facts.calls().calleesOf(nested))
          isUnwrappable |= unwrappableFunctions.contains(callee) || isOp(nested, OpKind::CallOnce);
      });
      for (const unsigned index : view.info->shapeOperands)
        if (!view.input(index).absent) {
          addShapeProducers(facts, view.input(index).value, shapeProducers);
          isUnwrappable |= !view.input(index).constant;
        }
      if (isUnwrappable) {
        unwrappable.insert(op);
        unwrappableFunctions.insert(function);
      }
    }
  }
  unwrappable.insert_range(shapeProducers);
  return unwrappable;
}

} // namespace tac
