#include "dialect/onnx/qdq_groups.h"

#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::onnx {
namespace {

/// The node converts one tensor, with a scale and a zero point that the model holds.
bool hasFixedScale(Operation *op) {
  return op->getNumOperands() > 1 && op->getNumResults() == 1 && op->getNumRegions() == 0 &&
         llvm::all_of(op->getOperands().drop_front(), [](Value operand) {
           return operand.getDefiningOp() && isLiteral(operand.getDefiningOp());
         });
}

bool isQuantize(Operation *op) {
  return isOp(op, OpKind::OnnxQuantizeLinear) || isOp(op, OpKind::MsQuantizeLinear);
}

/// Null unless the value has one user, in the same block, which takes it as its data.
Operation *onlyUser(Value value) {
  if (!value.hasOneUse() || value.use_begin()->getOperandNumber() != 0)
    return nullptr;
  Operation *user = *value.user_begin();
  return user->getBlock() == value.getParentBlock() ? user : nullptr;
}

struct Group {
  llvm::SmallSetVector<Operation *, 4> dequantizers;
  SmallVector<Value> operands;
  /// The op itself, then the nodes after it.
  SmallVector<Operation *> members;
  SmallVector<Value> results;
};

bool findOperands(Operation *op, Group &group) {
  for (const Value operand : op->getOperands()) {
    Operation *producer = operand.getDefiningOp();
    if (producer && producer->getBlock() == op->getBlock() && isDequantize(producer) &&
        hasFixedScale(producer)) {
      group.dequantizers.insert(producer);
      group.operands.push_back(producer->getOperand(0));
    } else if (isa<FloatType>(getElementTypeOrSelf(operand)) &&
               !(producer && isLiteral(producer))) {
      return false;
    } else {
      group.operands.push_back(operand);
    }
  }
  return !group.dequantizers.empty();
}

bool findResults(Operation *op, Group &group) {
  group.members.push_back(op);
  for (const Value result : op->getResults()) {
    if (!isa<FloatType>(getElementTypeOrSelf(result))) {
      group.results.push_back(result);
      continue;
    }
    Operation *user = onlyUser(result);
    // The range of the quantized type often makes this activation redundant.
    if (user && user->getNumResults() == 1 &&
        (isOp(user, OpKind::OnnxRelu) || isOp(user, OpKind::OnnxClip)) &&
        (user->getNumOperands() == 1 || hasFixedScale(user))) {
      group.members.push_back(user);
      user = onlyUser(user->getResult(0));
    }
    if (!user || !isQuantize(user) || !hasFixedScale(user))
      return false;
    group.members.push_back(user);
    group.results.push_back(user->getResult(0));
  }
  return group.members.size() > 1;
}

void build(const Group &group) {
  Operation *op = group.members.front();
  // The later nodes' scales may be defined after the op.
  for (Operation *member : llvm::drop_begin(group.members))
    for (const Value operand : member->getOperands().drop_front())
      if (Operation *scale = operand.getDefiningOp();
          scale->getBlock() == op->getBlock() && op->isBeforeInBlock(scale))
        scale->moveBefore(op);

  OpBuilder builder(op);
  OperationState state(op->getLoc(), op->getName(), group.operands,
                       TypeRange(ValueRange(group.results)), op->getAttrs());
  state.attributes.erase(nodeAttribute);
  state.addAttribute(groupAttribute, builder.getI64IntegerAttr(1));
  Block &body = state.addRegion()->emplaceBlock();
  Operation *whole = builder.create(state);
  for (auto [inner, outer] : llvm::zip(group.results, whole->getResults())) {
    if (const DictionaryAttr info = tensorInfo(inner))
      setTensorInfo(outer, info);
    Value(inner).replaceAllUsesWith(outer);
  }

  builder.setInsertionPointToEnd(&body);
  for (Operation *dequantizer : group.dequantizers) {
    op->replaceUsesOfWith(dequantizer->getResult(0), builder.clone(*dequantizer)->getResult(0));
    if (dequantizer->use_empty())
      dequantizer->erase();
  }
  for (Operation *member : group.members)
    member->moveBefore(&body, body.end());
  builder.create(op->getLoc(), builder.getStringAttr(infoOf(OpKind::OnnxYield).name),
                 group.results);
}

} // namespace

bool isDequantize(Operation *op) {
  return isOp(op, OpKind::OnnxDequantizeLinear) || isOp(op, OpKind::MsDequantizeLinear);
}

void groupQuantizedOps(ModuleOp module) {
  std::vector<Operation *> candidates;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isGroup(op))
      return WalkResult::skip();
    if (isOnnxOp(op) && op->getNumRegions() == 0 && hasDecomposition(op) && !isDequantize(op) &&
        !isQuantize(op))
      candidates.push_back(op);
    return WalkResult::advance();
  });
  for (Operation *op : candidates)
    if (Group group;
        !isGroup(op->getParentOp()) && findOperands(op, group) && findResults(op, group))
      build(group);
}

} // namespace tac::onnx
