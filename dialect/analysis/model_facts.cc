#include "dialect/analysis/model_facts.h"

#include "dialect/foreign/decomposition.h"
#include "dialect/info_fields.h"
#include "dialect/onnx/ir.h"
#include "dialect/onnx/qdq_groups.h"
#include "dialect/op_semantics.h"
#include "dialect/shape_inference.h"
#include "dialect/value_inference.h"
#include "dialect/vhlo_text.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

ShapedType shapedTypeOf(Value value) {
  return dyn_cast<ShapedType>(builtinTypeFor(value.getType()));
}

bool hasStaticShape(Value value) {
  const ShapedType type = shapedTypeOf(value);
  return !type || type.hasStaticShape();
}

/// Takes the dimensions that the tensor's type leaves open from `shape`, if the ranks agree.
void refine(TensorFacts &tensor, const Shape &shape, bool isGuess) {
  const ShapedType type = shapedTypeOf(tensor.value);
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

void adopt(TensorFacts &tensor, const onnx::Tensor &inferred) {
  const auto whole = [](double number) {
    return onnx::isKnown(number)
               ? static_cast<int64_t>(std::clamp<double>(number, INT32_MIN, INT32_MAX))
               : 1;
  };
  refine(tensor, llvm::map_to_vector<4>(inferred.shape.value_or(onnx::Numbers()), whole),
         inferred.guessed);
  tensor.dynamic = inferred.dynamic && !hasStaticShape(tensor.value);
  if (tensor.element.isInteger() && llvm::all_of(inferred.values, onnx::isKnown))
    tensor.contents = llvm::map_to_vector<4>(inferred.values, whole);
}

bool isLiteralOrAbsent(const TensorFacts &tensor) {
  return tensor.absent || (tensor.constant && isLiteral(tensor.value.getDefiningOp()));
}

bool hasDynamicResults(const OpView &view) {
  // LiteRT's SLICE keeps a result whose type gives every dimension, whatever its operands are.
  if (view.is(OpKind::Slice) && view.output().rank() > 0 && hasStaticShape(view.output().value))
    return false;
  ArrayRef<unsigned> operands(view.info->shapeOperands.begin(), view.info->shapeOperands.end());
  // With `offset`, STRIDED_SLICE is sized before the run if only its strides are constant.
  if (view.is(OpKind::StridedSlice) && view.integer("offset", 0) != 0)
    operands = operands.take_back();
  const bool needsLiteral =
      view.is(OpKind::Dilate) || view.is(OpKind::TransposeConv) || view.is(OpKind::Unique);
  return llvm::any_of(operands, [&](unsigned index) {
    const TensorFacts &operand = view.input(index);
    return !isLiteralOrAbsent(operand) && (needsLiteral || !operand.prepared);
  });
}

/// These kernels of LiteRT mark their result kTfLitePersistentRo if they know their operands.
bool isEvaluatedWhenPrepared(const OpView &view) {
  if (view.is(OpKind::Shape) || view.is(OpKind::Rank))
    return !view.input(0).dynamic;
  const auto isKnown = [](const TensorFacts *input) {
    return input->prepared || isLiteralOrAbsent(*input);
  };
  return llvm::all_of(view.inputs, isKnown) &&
         llvm::is_contained({OpKind::BroadcastArgs, OpKind::Concatenation, OpKind::Gather,
                             OpKind::Mul, OpKind::Range, OpKind::ReduceProd, OpKind::Reshape,
                             OpKind::StridedSlice, OpKind::Tile},
                            view.info->kind);
}

/// A `tfl` op stays in the written file even if all its operands are constant, so it is placed like
/// any other. The exceptions only unpack weights, and go wherever their users do.
bool unpacksWeights(const OpView &view) {
  return !view.inputs.empty() && (view.is(OpKind::Dequantize) || view.is(OpKind::Densify));
}

/// The op, and those of its body if it is a composite.
size_t opsWithin(const OpView &op) {
  size_t count = 1;
  if (op.decomposition && op.decomposition->kind == Decomposition::Kind::Body)
    for (const OpView &part : op.decomposition->parts)
      count += opsWithin(part);
  return count;
}

/// The op's result shapes may depend on more than its operands' shapes.
bool hasOpaqueShapes(const OpView &view) {
  if (view.decomposition)
    return view.decomposition->hasRunTimeShape;
  if (view.is(OpKind::FuncCall) || view.is(OpKind::HloComposite) ||
      view.op->getName().getDialectNamespace() == "tf_executor")
    return false;
  return !isStateless(view.op) && view.info->stateOperands.empty();
}

} // namespace

ModelFacts::ModelFacts(ModuleOp module, DenseMap<Value, Shape> inputShapes)
    : callGraph(module), argumentShapes(std::move(inputShapes)) {
  for (func::FuncOp function : callGraph.callersFirst()) {
    findVariables(function);
    if (onnx::isOnnxModel(module))
      onnx::inferSizes(function, argumentShapes, inferred);
    for (Block &block : function.getBody())
      analyze(block);
  }
  for (func::FuncOp function : llvm::reverse(callGraph.callersFirst()))
    if (callGraph.functions().size() > 1)
      functionEffects.insert({function, effectsOf(function.getBody())});
  findCompositeBodies();
}

void ModelFacts::update(Operation *op) {
  forget(op);
  analyze(op);
}

void ModelFacts::forget(Operation *op) {
  decompositions.erase(op);
  allMarkers.remove(op);
  ordered.erase(op);
  shapeSources.erase(op);
}

void ModelFacts::findVariables(func::FuncOp function) {
  const auto markMutated = [&](Value state) {
    mutated.insert(state);
    if (Operation *op = state.getDefiningOp(); op && isOp(op, OpKind::QuantforkStats))
      mutated.insert_range(op->getOperands());
  };
  function.walk([&](Operation *op) {
    if (op->getNumOperands() == 0 && op->getNumResults() == 1 &&
        op->getDiscardableAttr(attr::isVariable))
      mutated.insert(op->getResult(0));
    for (const unsigned index : infoOf(op).stateOperands)
      if (index < op->getNumOperands() && !isAbsent(op->getOperand(index)))
        markMutated(op->getOperand(index));
  });
}

TensorFacts &ModelFacts::declare(Value value) {
  TensorFacts &tensor = storage.emplace_back();
  tensors[value] = &tensor;
  tensor.value = value;
  tensor.element = ElementType::of(builtinTypeFor(value.getType()));
  tensor.absent = isAbsent(value);
  tensor.constant = tensor.absent && !isa<BlockArgument>(value);

  const DictionaryAttr info = tensorInfo(value);
  auto quantization = entry(info, tensor_field::quantization);
  auto scales = entry(quantization, quantization_field::scale);
  const Type element = getElementTypeOrSelf(value);
  tensor.blockwise = isa<quant::UniformQuantizedSubChannelType>(element) ||
                     entry(quantization, quantization_field::details);
  tensor.perChannel = tensor.blockwise || isa<quant::UniformQuantizedPerAxisType>(element) ||
                      (scales && scales.size() > 1);
  tensor.variable = mutated.contains(value) || entry(info, tensor_field::isVariable);

  const ShapedType type = shapedTypeOf(value);
  if (type && type.hasRank())
    for (const int64_t size : type.getShape())
      tensor.shape.push_back(ShapedType::isDynamic(size) ? 1 : size);
  tensor.guessed = !hasStaticShape(value);
  if (auto stored = entry(info, tensor_field::shape))
    refine(tensor, Shape(stored.asArrayRef()), /*isGuess=*/true);
  if (const auto found = inferred.find(value); found != inferred.end())
    adopt(tensor, found->second);
  return tensor;
}

void ModelFacts::analyze(Block &block) {
  for (const BlockArgument argument : block.getArguments()) {
    TensorFacts &tensor = declare(argument);
    if (const auto given = argumentShapes.find(argument);
        given != argumentShapes.end() && !inferred.contains(argument))
      refine(tensor, given->second, /*isGuess=*/false);
    // Shapes that follow from an argument do not count as guesses. The caller reports the arguments
    // whose size was not given.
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
  const auto isOrderedConstant = [&](Value operand) {
    return ordered.contains(operand.getDefiningOp()) && tensor(operand).constant;
  };
  if (op->getDiscardableAttr(orderedMark) ||
      (!ordered.empty() && llvm::any_of(op->getOperands(), isOrderedConstant)))
    ordered.insert(op);
  if (isLiteral(op)) {
    results[0]->constant = !results[0]->variable;
    results[0]->guessed = false;
    if (auto value = dyn_cast_if_present<ElementsAttr>(op->getAttr("value")))
      refine(*results[0], Shape(value.getShapedType().getShape()), /*isGuess=*/false);
    return;
  }

  const bool decomposes = hasDecomposition(payloadOf(op));
  if (decomposes && infoOf(payloadOf(op)).mayBeMarker && results.size() == 1 &&
      analyzeMarker(op, *results[0]))
    return;

  OpView view = this->view(op);
  const bool pure = isStateless(op);
  if (!pure && isControlFlow(view.op))
    analyzeBodies(view);
  const foreign::ModuleContext context{callGraph, decompositions};
  Decomposition *decomposition =
      decomposes ? &decompositionStorage.emplace_back(foreign::decompose(view, context)) : nullptr;
  view.decomposition = decomposition;

  const bool constant = pure && op->getNumRegions() == 0 && (decomposes || unpacksWeights(view)) &&
                        analyzeConstant(view);
  const bool isInferred = !inferred.empty() && onnx::isOnnxOp(op);
  for (size_t index = 0; index < view.outputs.size(); ++index) {
    results[index]->constant |= constant && !results[index]->variable;
    if (!isInferred)
      inferResult(view, index, *results[index]);
  }
  if (decomposition) {
    // Its parts hold copies of the results, which have only now got their shapes.
    if (!isInferred && !llvm::all_of(op->getResults(), hasStaticShape))
      *decomposition = foreign::decompose(view, context);
    decompositions[view.op] = decomposition;
  }
  if (view.outputs.size() == 1 && !isInferred)
    results[0]->contents = inferContents(view);
}

/// Whether the results of an op without effects are constants.
bool ModelFacts::analyzeConstant(const OpView &view) {
  constexpr size_t mostSources = 16;
  llvm::SmallSetVector<Value, 2> sources;
  for (const TensorFacts *input : view.inputs)
    if (input->constant)
      sources.insert_range(shapeSourcesOf(input->value));
    else if (input->value && (view.is(OpKind::OnnxShape) || view.is(OpKind::OnnxSize)))
      sources.insert(input->value);
    else
      return false;
  if (sources.empty())
    return !onnx::isDequantize(view.op);
  // By the type, so that a graph has the same ops for any size of its inputs.
  const auto isSmall = [](const TensorFacts *output) {
    return hasStaticShape(output->value) && output->elements() <= onnx::mostValues;
  };
  if (sources.size() > mostSources || !llvm::all_of(view.outputs, isSmall))
    return false;
  shapeSources[view.op] = sources.takeVector();
  return true;
}

ArrayRef<Value> ModelFacts::shapeSourcesOf(Value value) const {
  const auto found = shapeSources.empty() || !value ? shapeSources.end()
                                                    : shapeSources.find(value.getDefiningOp());
  return found == shapeSources.end() ? ArrayRef<Value>() : found->second;
}

bool ModelFacts::analyzeMarker(Operation *op, const TensorFacts &result) {
  TensorFacts *source = op->getNumOperands() == 1 ? tensors.lookup(op->getOperand(0)) : nullptr;
  if (!source || source->constant || op->getNumRegions() > 0 || ordered.contains(op) ||
      !isa<TensorType>(result.value.getType()) ||
      getElementTypeOrSelf(source->value) != getElementTypeOrSelf(result.value) ||
      (hasStaticShape(result.value) && (source->shape != result.shape || source->dynamic)))
    return false;
  source->sharedByMarker |= !op->hasOneUse();
  tensors[op->getResult(0)] = source;
  return allMarkers.insert(op);
}

void ModelFacts::analyzeBodies(const OpView &view) {
  for (auto [role, callee] : callGraph.calleesOf(view.op))
    passShapes(view, callee.getBody());
  for (Region &region : view.op->getRegions()) {
    passShapes(view, region);
    for (Block &block : region)
      analyze(block);
  }
  if (view.is(OpKind::HloComposite))
    composites.push_back(view.op);
  if (view.is(OpKind::OnnxCall))
    if (std::optional<Decomposition> body = bodyOf(view.op->getRegion(0)))
      decompositions[view.op] = &decompositionStorage.emplace_back(*std::move(body));
}

void ModelFacts::inferResult(const OpView &view, size_t index, TensorFacts &result) const {
  result.dynamic = hasDynamicResults(view) || result.element.kind == ElementType::Kind::String;
  result.prepared = !result.dynamic && isEvaluatedWhenPrepared(view);
  if (hasStaticShape(result.value) || view.is(OpKind::VarHandle))
    return;
  if (Block *body = isScope(view.op) ? &view.op->getRegion(0).front() : nullptr;
      body && !body->empty() && index < body->back().getNumOperands()) {
    const TensorFacts &yielded = tensor(body->back().getOperand(index));
    result.dynamic |= yielded.dynamic;
    refine(result, yielded.shape, yielded.guessed);
    return;
  }
  result.dynamic |= hasOpaqueShapes(view) ||
                    llvm::any_of(view.inputs, [](auto *input) { return input->dynamic; });
  if (const std::optional<Shape> shape = inferShape(view, index))
    refine(result, *shape, llvm::any_of(view.inputs, [](auto *input) { return input->guessed; }));
}

void ModelFacts::findCompositeBodies() {
  DenseMap<Operation *, const Decomposition *> bodies;
  for (Operation *composite : llvm::reverse(composites)) {
    const auto callees = callGraph.calleesOf(composite);
    if (callees.size() != 1)
      continue;
    if (const OpKind builtin = builtinOfComposite(composite); builtin != OpKind::Unknown) {
      OpView part = view(composite);
      part.setKind(builtin);
      part.partAttributes = DictionaryAttr::get(composite->getContext());
      decompositions[composite] =
          &decompositionStorage.emplace_back(Decomposition{.parts = {part}});
      continue;
    }
    const auto [found, isNew] = bodies.try_emplace(callees[0].second);
    if (std::optional<Decomposition> body =
            isNew ? bodyOf(func::FuncOp(callees[0].second).getBody()) : std::nullopt)
      found->second = &decompositionStorage.emplace_back(*std::move(body));
    if (found->second)
      decompositions[composite] = found->second;
  }
}

std::optional<Decomposition> ModelFacts::bodyOf(Region &region) const {
  // A body is costed again for each composite that uses it, and composites nest, so limit the work.
  constexpr size_t mostOps = 1000;
  if (!region.hasOneBlock() || effectsOf(region).stateful)
    return std::nullopt;
  Decomposition body{.kind = Decomposition::Kind::Body};
  size_t count = 0;
  for (Operation &op : bodyOps(region.front())) {
    if (isConstant(&op) || isMarker(&op))
      continue;
    const OpView &part = body.parts.emplace_back(view(&op));
    count += opsWithin(part);
    if (count > mostOps || (isControlFlow(part.op) && !part.decomposition) ||
        llvm::any_of(part.outputs, [](auto *output) { return output->dynamic; }))
      return std::nullopt;
  }
  return body;
}

SmallVector<Operation *> ModelFacts::usersOf(Value value) const {
  SmallVector<Operation *> users;
  SmallVector<Value, 2> pending = {value};
  while (!pending.empty())
    for (Operation *user : pending.pop_back_val().getUsers())
      if (isMarker(user))
        pending.push_back(user->getResult(0));
      else
        users.push_back(user);
  return users;
}

const TensorFacts &ModelFacts::tensor(Value value) const {
  // Only a value used before its block is reached, as a graph of blocks allows, can be missing.
  static const TensorFacts unknown{.absent = true};
  const TensorFacts *found = tensors.lookup(value);
  return found ? *found : unknown;
}

OpView ModelFacts::view(Operation *op) const {
  Operation *inner = payloadOf(op);
  OpView view{.op = inner, .type = opType(inner), .info = &infoOf(inner)};
  view.decomposition = decompositionOf(view.op);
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
  if (isLiteral(op))
    return {};
  Effects effects{.stateful = ordered.contains(op)};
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
