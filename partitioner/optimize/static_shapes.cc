#include "partitioner/optimize/static_shapes.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "dialect/shape_inference.h"
#include "partitioner/rewrites/replacement.h"
#include "support/text.h"

using namespace mlir;

namespace tac::optimizer {
namespace {

/// The sizes that a vector lists, with -1 for each that is computed at run time.
std::optional<Shape> knownSizes(Value sizes, int depth) {
  if (std::optional<Shape> given = literalIntegers(sizes))
    return given;
  Operation *op = sizes.getDefiningOp();
  if (!isa<RankedTensorType>(sizes.getType()) || !isStatic(sizes) || rankOf(sizes) > 1)
    return std::nullopt;
  if (elementCount(sizes) == 1)
    return Shape{-1};
  if (!op || depth == 0 || !(isOp(op, OpKind::Pack) || isOp(op, OpKind::Concatenation)))
    return std::nullopt;
  Shape all;
  for (const Value part : op->getOperands()) {
    const std::optional<Shape> own = knownSizes(part, depth - 1);
    if (!own)
      return std::nullopt;
    llvm::append_range(all, *own);
  }
  return all;
}

/// One size of a reshape can be left to the kernel, which derives it from the number of elements.
bool makeSizesConstant(Operation *op, Workspace &workspace) {
  if (!isOp(op, OpKind::Reshape) || isStoredConstant(op->getOperand(1)))
    return false;
  const std::optional<Shape> sizes = knownSizes(op->getOperand(1), /*depth=*/2);
  if (!sizes || llvm::count_if(*sizes, [](int64_t size) { return size < 1; }) > 1 ||
      llvm::is_contained(*sizes, 0))
    return false;
  Replacement make(op);
  op->setOperand(1, make.integers(*sizes));
  make.keep();
  workspace.facts.update(op->getOperand(1).getDefiningOp());
  return true;
}

/// Control flow has bodies whose types must agree with its operands'.
bool mayRetype(Value value, bool mayChangeResults) {
  return llvm::all_of(value.getUsers(), [&](Operation *user) {
    if (isa<func::ReturnOp>(user))
      return mayChangeResults;
    return user->getNextNode() && user->getNumRegions() == 0 && !isControlFlow(user);
  });
}

DictionaryAttr withoutSizes(DictionaryAttr info) {
  NamedAttrList entries(info);
  entries.erase(tensor_field::shape.key);
  entries.erase(tensor_field::shapeSignature.key);
  return entries.getDictionary(info.getContext());
}

void setShape(Value value, ArrayRef<int64_t> shape) {
  value.setType(withShape(value, shape));
  auto function = value.getParentRegion()->getParentOfType<func::FuncOp>();
  const DictionaryAttr info = tensorInfo(value);
  if (auto result = dyn_cast<OpResult>(value)) {
    if (info)
      setTensorInfo(result, withoutSizes(info));
    if (result.getOwner()->hasAttr("qtype"))
      result.getOwner()->setAttr("qtype", TypeAttr::get(value.getType()));
  } else if (info) {
    function.setArgAttr(cast<BlockArgument>(value).getArgNumber(), attr::argumentInfo,
                        withoutSizes(info));
  }
  if (isa<BlockArgument>(value) || isReturned(value))
    function.setType(FunctionType::get(value.getContext(), function.front().getArgumentTypes(),
                                       function.front().back().getOperandTypes()));
}

/// Nothing unless the shapes and the values of the operands decide it.
std::optional<Shape> certainShape(const OpView &op, size_t result) {
  const auto isKnown = [&](OpOperand &operand) {
    const Value value = operand.get();
    if (op.info->shapeOperands.contains(operand.getOperandNumber()))
      return literalIntegers(value).has_value();
    return isAbsent(value) || isStatic(value);
  };
  const std::optional<Shape> shape =
      llvm::all_of(op.op->getOpOperands(), isKnown) ? shapeByRule(op, result) : std::nullopt;
  const auto isValid = [](int64_t size) { return size > 0 && size <= INT32_MAX; };
  return shape && llvm::all_of(*shape, isValid) &&
                 TensorFacts{.shape = *shape}.elements() <= INT32_MAX
             ? shape
             : std::nullopt;
}

} // namespace

std::vector<std::string> fixInputShapes(const InputShapes &shapes) {
  std::vector<std::string> notes;
  for (const auto &[input, shape] : shapes) {
    auto type = dyn_cast<TensorType>(input.getType());
    if (!type || type.hasStaticShape() || !mayRetype(input, /*mayChangeResults=*/true))
      continue;
    setShape(input, shape);
    notes.push_back(
        text("input {0} is now fixed at {1}, and so are the results that follow from it",
             describeTensor(input), describeShape(shape)));
  }
  llvm::sort(notes);
  return notes;
}

bool makeShapesStatic(Operation *op, Workspace &workspace, bool mayChangeResults) {
  const bool wasDoubtful = workspace.hasDoubtfulShapes(op);
  const auto isDoubtful = [&](Value operand) {
    return workspace.hasDoubtfulShapes(operand.getDefiningOp());
  };
  if ((!wasDoubtful && isAllStatic(op)) || !isTfl(op) || !workspace.isPure(op))
    return false;
  bool hasChanged = makeSizesConstant(op, workspace);
  if (llvm::any_of(op->getOperands(), isDoubtful))
    return hasChanged;

  workspace.facts.update(op);
  const OpView view = workspace.facts.view(op);
  bool isTrusted = true;
  for (const OpResult result : op->getResults()) {
    const std::optional<Shape> shape = certainShape(view, result.getResultNumber());
    if (shape && shapeOf(result) != ArrayRef(*shape) && (wasDoubtful || !isStatic(result)) &&
        mayRetype(result, mayChangeResults)) {
      setShape(result, *shape);
      hasChanged = true;
    }
    // A converter that marks dynamic dimensions has marked them all.
    const bool isDeclaredTruly = !isStatic(result) || isOp(op, OpKind::Shape) ||
                                 (shape && shapeOf(result) == ArrayRef(*shape));
    isTrusted &= isDeclaredTruly && !view.output(result.getResultNumber()).dynamic;
  }
  if (hasChanged)
    workspace.facts.update(op);
  if (isTrusted)
    workspace.trustShapesOf(op);
  return hasChanged;
}

} // namespace tac::optimizer
