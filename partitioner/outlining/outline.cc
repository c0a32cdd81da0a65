#include "partitioner/outlining/outline.h"

#include "dialect/attributes.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "dialect/transforms/inlining.h"
#include "partitioner/outlining/annotate.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace tac {
namespace {

class PartitionOutliner {
public:
  /// `cloned` collects the constants that may be left without users.
  PartitionOutliner(const ModelFacts &facts, const Partition &partition, func::FuncOp function,
                    Constants constants, llvm::SetVector<Operation *> &cloned)
      : facts(facts), partition(partition), function(function),
        body(function.getBody().emplaceBlock()), home(partition.ops.front()->getBlock()),
        constants(constants), cloned(cloned) {}

  func::CallOp run() {
    moveSizesBehind();
    OpBuilder builder(home, std::next(partition.ops.back()->getIterator()));
    for (Operation *op : partition.ops)
      op->moveBefore(&body, body.end());
    for (Operation *op : partition.ops)
      op->walk<WalkOrder::PreOrder>([&](Operation *user) {
        for (OpOperand &operand : user->getOpOperands())
          if (!isInside(operand.get().getParentBlock()))
            operand.set(bringIn(operand.get(), op));
      });

    // Else a tensor would be a result only because the original of a clone reads its shape.
    for (Operation *constant : llvm::reverse(sizes))
      if (constant->use_empty())
        constant->dropAllReferences();

    SmallVector<Value> results;
    for (Operation &op : body)
      llvm::copy_if(op.getResults(), std::back_inserter(results), [&](Value result) {
        return llvm::any_of(result.getUsers(),
                            [&](Operation *user) { return !isInside(user->getBlock()); });
      });
    OpBuilder inside = OpBuilder::atBlockEnd(&body);
    func::ReturnOp::create(inside, function.getLoc(), results);
    function.setType(builder.getFunctionType(body.getArgumentTypes(), ValueRange(results)));
    auto call = func::CallOp::create(builder, function.getLoc(), function, arguments);
    for (auto [inner, outer] : llvm::zip(results, call.getResults()))
      inner.replaceUsesWithIf(
          outer, [&](OpOperand &use) { return !isInside(use.getOwner()->getBlock()); });
    return call;
  }

private:
  bool isInside(Block *block) const {
    return block == &body || (block != home && function->isAncestor(block->getParentOp()));
  }

  bool isComputedFromShapes(Operation &op) const {
    return op.getNumResults() > 0 && !facts.shapeSourcesOf(op.getResult(0)).empty();
  }

  /// The constants among the partition's ops that follow from shapes may read its results.
  void moveSizesBehind() const {
    Operation *last = partition.ops.back();
    if (constants != Constants::Clone || !onnx::isOnnxOp(last))
      return;
    for (Operation &op : llvm::make_early_inc_range(llvm::make_range(
             last->getReverseIterator(), partition.ops.front()->getReverseIterator())))
      if (isComputedFromShapes(op))
        op.moveAfter(last);
  }

  Value bringIn(Value value, Operation *user) {
    if (const Value known = inner.lookupOrNull(value))
      return known;
    Operation *op = value.getDefiningOp();
    const TensorFacts &tensor = facts.tensor(value);
    if (constants == Constants::Clone && tensor.constant && facts.isConstant(op)) {
      cloneBefore(op, user);
      return inner.lookup(value);
    }
    const auto staysWithIt = [&](Operation *other) {
      return isInside(other->getBlock()) ||
             (isa<func::ReturnOp>(other) && other->getBlock() == home);
    };
    if (constants == Constants::Clone && tensor.variable && op && op->getBlock() == home &&
        isLiteral(op) && llvm::all_of(value.getUsers(), staysWithIt)) {
      op->moveBefore(user);
      return value;
    }
    arguments.push_back(value);
    inner.map(value, body.addArgument(value.getType(), value.getLoc()));
    return inner.lookup(value);
  }

  void cloneBefore(Operation *constant, Operation *user) {
    OpBuilder builder(user);
    SmallVector<Operation *> stack = {constant};
    while (!stack.empty()) {
      Operation *op = stack.back();
      const auto missing =
          llvm::find_if(op->getOperands(), [&](Value operand) { return !inner.contains(operand); });
      if (missing != op->getOperands().end()) {
        if (const Value operand = *missing; isInside(Value(operand).getParentBlock()))
          inner.map(operand, operand);
        else if (facts.tensor(operand).constant)
          stack.push_back(operand.getDefiningOp());
        else
          bringIn(operand, user);
        continue;
      }
      Operation *copy = builder.clone(*stack.pop_back_val(), inner);
      if (!isLiteral(copy))
        setPlacement(copy, partition.device, partition.inferenceType);
      cloned.insert(op);
      if (isComputedFromShapes(*op))
        sizes.push_back(op);
    }
  }

  const ModelFacts &facts;
  const Partition &partition;
  func::FuncOp function;
  Block &body;
  Block *home;
  Constants constants;
  llvm::SetVector<Operation *> &cloned;
  IRMapping inner;
  SmallVector<Value> arguments;
  /// The originals of the clones that compute from shapes, producers first.
  SmallVector<Operation *> sizes;
};

void describePartition(const Partition &partition, Outlined outlined) {
  Builder builder(outlined.call.getContext());
  NamedAttrList attributes;
  attributes.append(attr::device, builder.getStringAttr(partition.device));
  attributes.append(attr::inferenceType, builder.getStringAttr(partition.inferenceType));
  attributes.append(attr::interfaceName, builder.getStringAttr(partition.interfaceName()));
  outlined.call->setDiscardableAttrs(attributes.getDictionary(builder.getContext()));
  if (partition.costUs)
    attributes.append(attr::cost, builder.getF32FloatAttr(static_cast<float>(*partition.costUs)));
  outlined.function->setDiscardableAttrs(attributes.getDictionary(builder.getContext()));
}

} // namespace

std::vector<Outlined> outline(ModuleOp module, const ModelFacts &facts,
                              ArrayRef<Partition> partitions, Constants constants) {
  OpBuilder builder = OpBuilder::atBlockEnd(module.getBody());
  std::vector<Outlined> result;
  for (const Partition &partition : partitions) {
    auto function = func::FuncOp::create(builder, partition.ops.front()->getLoc(),
                                         partition.functionName(), builder.getFunctionType({}, {}));
    function.setPrivate();
    result.push_back({function, nullptr});
  }

  // Inner partitions go first, while the constants that they capture are still the ones `facts`
  // knows.
  llvm::SetVector<Operation *> cloned;
  for (auto [partition, outlined] : llvm::zip(llvm::reverse(partitions), llvm::reverse(result))) {
    outlined.call = PartitionOutliner(facts, partition, outlined.function, constants, cloned).run();
    describePartition(partition, outlined);
  }
  for (Operation *constant : llvm::reverse(cloned))
    if (constant->use_empty())
      constant->erase();
  return result;
}

absl::Status unpartition(ModuleOp module) {
  const auto isPartitionCall = [](Operation *op) {
    return isa<func::CallOp>(op) && op->getDiscardableAttr(attr::interfaceName);
  };
  bool hasPartitions = false;
  module.walk([&](Operation *op) {
    hasPartitions |= isPartitionCall(op);
    for (const StringRef name :
         {attr::device, attr::inferenceType, attr::cost, attr::partitionStart})
      if (op->getDiscardableAttr(name))
        op->removeDiscardableAttr(name);
  });
  if (!hasPartitions)
    return absl::OkStatus();
  TAC_RETURN_IF_ERROR(inlineCalls(module, isPartitionCall));
  // TAC leaves behind the copies of a partition for the devices that it did not pick.
  const CallGraph calls(module);
  for (func::FuncOp function : calls.functions().drop_front())
    if (function->removeAttr(attr::interfaceName) && function.isPrivate() &&
        calls.isEntry(function))
      function.erase();
  return absl::OkStatus();
}

} // namespace tac
