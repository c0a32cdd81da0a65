#include "dialect/model_facts.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "dialect/shape_inference.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

bool hasStaticShape(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return !type || type.hasStaticShape();
}

/// Takes the dimensions that the tensor's type leaves open from `shape`, if the ranks agree.
void refine(TensorFacts &tensor, const Shape &shape, bool isGuess) {
  auto type = dyn_cast<ShapedType>(tensor.value.getType());
  const auto isValid = [](int64_t size) { return size >= 0 && size <= INT32_MAX; };
  if (!type || type.hasStaticShape() || !llvm::all_of(shape, isValid))
    return;
  if (!type.hasRank())
    tensor.shape = shape;
  else if (shape.size() != tensor.shape.size())
    return;
  else
    for (const auto [axis, size] : llvm::enumerate(shape))
      if (type.isDynamicDim(axis))
        tensor.shape[axis] = size;
  tensor.guessed = isGuess;
}

bool hasDynamicResults(const OpView &view) {
  return llvm::any_of(shapeOperands(view.type), [&](unsigned index) {
    const TensorFacts &operand = view.input(index);
    return !operand.absent && (!operand.constant || !isLiteral(operand.value.getDefiningOp()));
  });
}

/// Nothing says how the op's result shapes follow from its operands' shapes.
bool hasOpaqueShapes(const OpView &view) {
  if (view.type == "func.call" || view.type == "stablehlo.composite")
    return false;
  return !isStateless(view.op) && stateOperands(view.type).empty();
}

} // namespace

ModelFacts::ModelFacts(ModuleOp module, DenseMap<Value, Shape> inputShapes)
    : callGraph(module), argumentShapes(std::move(inputShapes)) {
  for (func::FuncOp function : callGraph.callersFirst()) {
    findVariables(function);
    for (Block &block : function.getBody())
      analyze(block);
  }
  for (func::FuncOp function : llvm::reverse(callGraph.callersFirst()))
    if (callGraph.functions().size() > 1)
      functionEffects.insert({function, effectsOf(function.getBody())});
}

void ModelFacts::findVariables(func::FuncOp function) {
  function.walk([&](Operation *op) {
    if (op->getNumOperands() == 0 && op->getNumResults() == 1 &&
        op->getDiscardableAttr(attr::isVariable))
      mutated.insert(op->getResult(0));
    // Every op with state operands has at least five.
    if (op->getNumOperands() >= 5)
      for (const unsigned index : stateOperands(opType(op)))
        if (index < op->getNumOperands() && !isa<NoneType>(op->getOperand(index).getType()))
          mutated.insert(op->getOperand(index));
  });
}

TensorFacts &ModelFacts::declare(Value value) {
  TensorFacts &tensor = storage.emplace_back();
  tensors[value] = &tensor;
  tensor.value = value;
  tensor.element = ElementType::of(value.getType());
  tensor.absent = isa<NoneType>(value.getType());
  tensor.constant = tensor.absent && !isa<BlockArgument>(value);

  const DictionaryAttr info = tensorInfo(value);
  auto quantization = entry<DictionaryAttr>(info, "quantization");
  auto scales = entry<DenseF32ArrayAttr>(quantization, "scale");
  const Type element = getElementTypeOrSelf(value);
  tensor.blockwise =
      isa<quant::UniformQuantizedSubChannelType>(element) || entry(quantization, "details");
  tensor.perChannel = tensor.blockwise || isa<quant::UniformQuantizedPerAxisType>(element) ||
                      (scales && scales.size() > 1);
  tensor.variable = mutated.contains(value) || entry(info, "is_variable");

  auto type = dyn_cast<ShapedType>(value.getType());
  if (type && type.hasRank())
    for (const int64_t size : type.getShape())
      tensor.shape.push_back(ShapedType::isDynamic(size) ? 1 : size);
  tensor.guessed = !hasStaticShape(value);
  if (auto stored = entry<DenseI32ArrayAttr>(info, "shape"))
    refine(tensor, Shape(stored.asArrayRef()), /*isGuess=*/true);
  return tensor;
}

void ModelFacts::analyze(Block &block) {
  for (const BlockArgument argument : block.getArguments()) {
    TensorFacts &tensor = declare(argument);
    if (const auto given = argumentShapes.find(argument); given != argumentShapes.end())
      refine(tensor, given->second, /*isGuess=*/false);
    // Prices from here on follow from this shape; whether it was given is the caller's to say.
    tensor.guessed = false;
  }
  for (Operation &op : block)
    analyze(&op);
}

void ModelFacts::passShapes(const OpView &view, Region &body) {
  if (body.empty() || body.getNumArguments() > view.inputs.size())
    return;
  // A condition comes before the operands that a branch receives.
  const size_t skipped = view.inputs.size() - body.getNumArguments();
  for (const BlockArgument argument : body.getArguments())
    argumentShapes.try_emplace(argument, view.input(skipped + argument.getArgNumber()).shape);
}

void ModelFacts::analyze(Operation *op) {
  SmallVector<TensorFacts *, 2> results;
  for (const Value result : op->getResults())
    results.push_back(&declare(result));
  if (isLiteral(op)) {
    results[0]->constant = !results[0]->variable;
    results[0]->guessed = false;
    if (auto value = dyn_cast_if_present<ElementsAttr>(op->getAttr("value")))
      refine(*results[0], Shape(value.getShapedType().getShape()), /*isGuess=*/false);
    return;
  }

  const OpView view = this->view(op);
  const bool pure = isStateless(op);
  if (!pure && isControlFlow(view.op)) {
    for (auto [role, callee] : callGraph.calleesOf(view.op))
      passShapes(view, callee.getBody());
    for (Region &region : view.op->getRegions()) {
      passShapes(view, region);
      for (Block &block : region)
        analyze(block);
    }
  }

  const bool constant = pure && !view.inputs.empty() && !view.type.starts_with("custom:") &&
                        llvm::all_of(view.inputs, [](auto *input) { return input->constant; });
  const bool alwaysDynamic = hasDynamicResults(view);
  const bool anyGuessed = llvm::any_of(view.inputs, [](auto *input) { return input->guessed; });
  for (size_t index = 0; index < view.outputs.size(); ++index) {
    TensorFacts &result = *results[index];
    result.constant |= constant && !result.variable;
    result.dynamic = alwaysDynamic || result.element.kind == ElementType::Kind::String;
    if (hasStaticShape(result.value))
      continue;
    result.dynamic |= hasOpaqueShapes(view) ||
                      llvm::any_of(view.inputs, [](auto *input) { return input->dynamic; });
    if (const std::optional<Shape> shape = inferShape(view, index))
      refine(result, *shape, anyGuessed);
  }
  if (view.outputs.size() == 1)
    results[0]->contents = inferContents(view);
}

const TensorFacts &ModelFacts::tensor(Value value) const {
  // Only a value used before its block is reached, as a graph of blocks allows, can be missing.
  static const TensorFacts unknown{.absent = true};
  const TensorFacts *found = tensors.lookup(value);
  return found ? *found : unknown;
}

OpView ModelFacts::view(Operation *op) const {
  OpView view{.op = payloadOf(op)};
  view.type = opType(view.op);
  for (const Value operand : view.op->getOperands())
    view.inputs.push_back(&tensor(operand));
  for (const Value result : op->getResults().take_front(view.op->getNumResults()))
    view.outputs.push_back(&tensor(result));
  return view;
}

bool ModelFacts::isConstant(Operation *op) const {
  return isLiteral(op) ||
         (op->getNumResults() > 0 && op->getNumRegions() == 0 && isStateless(op) &&
          llvm::all_of(op->getResults(), [&](Value result) { return tensor(result).constant; }));
}

ModelFacts::Effects ModelFacts::effectsOf(Region &region) const {
  Effects total;
  for (Block &block : region)
    for (Operation &op : bodyOps(block)) {
      const Effects effects = effectsOf(&op);
      total.stateful |= effects.stateful;
      total.resources |= effects.resources;
    }
  return total;
}

ModelFacts::Effects ModelFacts::effectsOf(Operation *op) const {
  Effects effects;
  if (isLiteral(op))
    return effects;
  const auto note = [&](Value value) {
    const TensorFacts &facts = tensor(value);
    effects.resources |= facts.element.kind == ElementType::Kind::Handle;
    effects.stateful |= facts.variable || effects.resources;
  };
  forEachInput(op, note);
  for (const Value result : op->getResults())
    note(result);

  op = payloadOf(op);
  if (isStateless(op))
    return effects;
  const auto callees = callGraph.calleesOf(op);
  if (!isControlFlow(op) || (callees.empty() && op->getNumRegions() == 0))
    return {.stateful = true, .resources = effects.resources};

  const auto merge = [&](Effects inner) {
    effects.stateful |= inner.stateful;
    effects.resources |= inner.resources;
  };
  for (Region &region : op->getRegions())
    merge(effectsOf(region));
  // A callee is missing only within a recursion, where the worst must be assumed.
  for (const auto &[role, callee] : callees)
    merge(functionEffects.lookup_or(callee, Effects{.stateful = true, .resources = true}));
  return effects;
}

bool ModelFacts::isStateful(Operation *op) const { return effectsOf(op).stateful; }

bool ModelFacts::usesResources(Operation *op) const { return effectsOf(op).resources; }

} // namespace tac
