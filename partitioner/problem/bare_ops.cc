#include "partitioner/problem/bare_ops.h"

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

DenseSet<Operation *> findBareOps(const ModelFacts &facts, ArrayRef<Site> sites) {
  DenseSet<Operation *> bare;
  DenseSet<Operation *> shapeProducers;
  // A body that holds a bare op would take it into a composite, so callees are judged first.
  DenseMap<Operation *, const Site *> siteOf;
  for (const Site &site : sites)
    siteOf[site.block->getParentOp()] = &site;
  DenseSet<Operation *> functionsWithBareOps;
  for (const func::FuncOp function : llvm::reverse(facts.calls().callersFirst())) {
    const Site *site = siteOf.lookup(function);
    if (!site)
      continue;
    for (Operation *op : site->ops) {
      const OpView view = facts.view(op);
      bool isBare = site->isHostOnly || facts.usesResources(op) ||
                    llvm::any_of(view.tensors(),
                                 [](auto *tensor) { return tensor->variable || tensor->dynamic; });
      view.op->walk([&](Operation *nested) {
        for (const auto &[role, callee] : facts.calls().calleesOf(nested))
          isBare |= functionsWithBareOps.contains(callee) || isOp(nested, OpKind::CallOnce);
      });
      for (const unsigned index : view.info->shapeOperands)
        if (!view.input(index).absent)
          addShapeProducers(facts, view.input(index).value, shapeProducers);
      if (isBare) {
        bare.insert(op);
        functionsWithBareOps.insert(function);
      }
    }
  }
  bare.insert_range(shapeProducers);
  return bare;
}

} // namespace tac
