#include "dialect/foreign/tf_executor.h"

#include "dialect/op_info.h"

#include <mlir/IR/BuiltinTypes.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// Null unless `op` has one block that yields data for all but its last `controls` results.
Block *yieldingBody(Operation *op, size_t controls) {
  if (op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock() || op->getNumResults() < controls)
    return nullptr;
  Block &body = op->getRegion(0).front();
  const ValueRange data = op->getResults().drop_back(controls);
  const bool fits =
      !body.empty() && body.getNumArguments() == 0 && llvm::none_of(data, isControl) &&
      llvm::equal(data.getTypes(), body.back().getOperands().take_front(data.size()).getTypes());
  return fits ? &body : nullptr;
}

} // namespace

Type executorType(MLIRContext *context, StringRef name) {
  return OpaqueType::get(StringAttr::get(context, "tf_executor"), name);
}

bool isControl(Value value) {
  return value.getType() == executorType(value.getContext(), "control");
}

Block *graphBody(Operation *op) {
  return isOp(op, OpKind::TfExecutorGraph) ? yieldingBody(op, 0) : nullptr;
}

Block *islandBody(Operation *op) {
  Block *body = isOp(op, OpKind::TfExecutorIsland) ? yieldingBody(op, 1) : nullptr;
  return body && op->getNumResults() == body->back().getNumOperands() + 1 &&
                 isControl(op->getResults().back()) && llvm::all_of(op->getOperands(), isControl)
             ? body
             : nullptr;
}

} // namespace tac::foreign
