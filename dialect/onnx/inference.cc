#include "dialect/onnx/inference.h"

#include "dialect/onnx/ir.h"
#include "dialect/onnx/rules.h"
#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac::onnx {
namespace {

struct InferenceRow {
  OpKind kind;
  Rule rule;
};

#define GET_onnxInferenceRows_IMPL
#include <dialect/op_tables.inc>

constexpr OpTable<InferenceRow> rules(onnxInferenceRows);

Tensor fromType(Type type) {
  Tensor tensor;
  auto shaped = dyn_cast<TensorType>(type);
  if (!shaped)
    return tensor;
  tensor.isSequence = shaped.getElementType() == sequenceElement(type.getContext());
  if (!tensor.isSequence && shaped.getElementType() != unknownElement(type.getContext()))
    tensor.element = shaped.getElementType();
  if (shaped.hasRank() && shaped.getShape().size() <= mostValues)
    tensor.shape = llvm::map_to_vector<4>(shaped.getShape(), [](int64_t size) {
      return ShapedType::isDynamic(size) ? unknown : static_cast<double>(size);
    });
  return tensor;
}

Type toType(const Tensor &tensor, MLIRContext *context) {
  if (tensor.isSequence)
    return UnrankedTensorType::get(sequenceElement(context));
  const Type element = tensor.element ? tensor.element : unknownElement(context);
  if (!tensor.shape)
    return UnrankedTensorType::get(element);
  const auto size = [](double number) {
    return isKnown(number) ? static_cast<int64_t>(number) : ShapedType::kDynamic;
  };
  return RankedTensorType::get(llvm::map_to_vector(*tensor.shape, size), element);
}

/// As the element type holds it. Types that wrap or round coarsely play no part in shapes.
double stored(double value, Type element) {
  if (!isKnown(value) || element.isF64())
    return value;
  if (element.isF32())
    return static_cast<float>(value);
  if (element.isInteger(1))
    return value == 0 ? 0 : 1;
  return element.isInteger(64) || element.isInteger(32) ? std::trunc(value) : unknown;
}

/// Forgets what a rule made of operands that do not fit together.
void normalize(Tensor &tensor) {
  if (tensor.rank() > mostValues)
    tensor.shape.reset();
  if (tensor.shape)
    for (double &size : *tensor.shape)
      size = size >= 0 && size <= INT32_MAX && size == std::floor(size) ? size : unknown;
  if (!tensor.element || tensor.count() != static_cast<double>(tensor.values.size()))
    tensor.values.clear();
  for (double &value : tensor.values)
    value = stored(value, tensor.element);
}

/// Takes the sizes that `tensor` lacks from `source`.
void complete(Tensor &tensor, const Tensor &source) {
  if (!tensor.shape)
    tensor.shape = source.shape;
  else if (source.shape && source.rank() == tensor.rank())
    for (auto [size, other] : llvm::zip(*tensor.shape, *source.shape))
      size = isKnown(size) ? size : other;
}

enum class Goal : std::uint8_t {
  /// What holds for all inputs. It is set as the values' types.
  Types,
  /// What follows from the sizes of the inputs.
  CertainSizes,
  /// The same, with a guess for each size that does not.
  WholeSizes
};

using Shapes = DenseMap<Value, Shape>;

bool isInput(Value value) {
  return isa<BlockArgument>(value) && isa<func::FuncOp>(value.getParentBlock()->getParentOp());
}

class Inference {
public:
  Inference(func::FuncOp function, Goal goal, const Shapes &given, Tensors &tensors)
      : goal(goal), given(given), tensors(tensors),
        hasStaticInputs(llvm::all_of(function.getArgumentTypes(),
                                     [](Type type) { return isKnown(fromType(type).count()); })) {
    for (Block &block : function.getBody())
      inferBlock(block, {});
  }

private:
  SmallVector<Tensor, 1> inferBlock(Block &block, ArrayRef<Tensor> arguments) {
    for (const auto [index, argument] : llvm::enumerate(block.getArguments()))
      if (!isAbsent(argument))
        record(argument, index < arguments.size() ? arguments[index] : Tensor(), nullptr);
    for (Operation &op : bodyOps(block))
      infer(&op);
    if (block.empty())
      return {};
    return llvm::map_to_vector<1>(block.back().getOperands(),
                                  [&](Value value) { return tensors.lookup(value); });
  }

  void infer(Operation *op) {
    // Copies, as inferring a region moves the map's entries.
    const auto inputs = llvm::map_to_vector<4>(op->getOperands(),
                                               [&](Value value) { return tensors.lookup(value); });
    SmallVector<bool> wasRun(op->getNumRegions());
    const auto run = [&](size_t region, ArrayRef<Tensor> arguments) -> SmallVector<Tensor, 1> {
      if (region >= wasRun.size() || op->getRegion(region).empty())
        return {};
      wasRun[region] = true;
      return inferBlock(op->getRegion(region).front(), arguments);
    };
    Node node{.op = op, .run = run, .hasWholeSizes = goal == Goal::WholeSizes};
    for (const auto [operand, input] : llvm::zip(op->getOperands(), inputs))
      node.inputs.push_back(isAbsent(operand) ? nullptr : &input);

    const Rule rule = isGroup(op) ? call : rules[infoOf(op).kind].rule;
    node.outputs.resize(std::max(node.resultCount(), Node::fewestOutputs),
                        {.element = rule ? node.input(0).element : nullptr});
    if (rule)
      rule(node);
    for (const auto [region, hasRun] : llvm::enumerate(wasRun))
      if (!hasRun)
        run(region, {});

    for (auto [result, tensor] : llvm::zip(op->getResults(), node.outputs)) {
      tensor.dynamic |= node.hasGuessed || llvm::any_of(inputs, std::mem_fn(&Tensor::dynamic));
      tensor.guessed |= node.hasGuessed || llvm::any_of(inputs, std::mem_fn(&Tensor::guessed));
      if (!isAbsent(result))
        record(result, std::move(tensor), rule ? nullptr : &node.input(0));
    }
  }

  /// `likeness` is the first input of an op that has no rule.
  void record(Value value, Tensor tensor, const Tensor *likeness) {
    const Tensor declared = fromType(value.getType());
    tensor.element = declared.element ? declared.element : tensor.element;
    tensor.isSequence |= declared.isSequence;
    normalize(tensor);
    // Tools that open a model's inputs often leave the sizes that it declares further on.
    if (goal != Goal::Types || hasStaticInputs || !tensor.shape)
      complete(tensor, declared);
    if (goal == Goal::Types)
      value.setType(toType(tensor, value.getContext()));
    else if (goal == Goal::WholeSizes || isInput(value) || given.contains(value))
      makeWhole(value, tensor, likeness);
    tensors[value] = std::move(tensor);
  }

  void makeWhole(Value value, Tensor &tensor, const Tensor *likeness) const {
    const bool isOpen = !isKnown(tensor.count()) && !tensor.isSequence;
    tensor.dynamic |= isOpen && !isInput(value) && !likeness;
    if (const auto chosen = given.find(value); chosen != given.end()) {
      tensor.shape.emplace(chosen->second.begin(), chosen->second.end());
      tensor.guessed = false;
      normalize(tensor);
    } else if (isOpen) {
      tensor.guessed |= !isInput(value);
    }
    if (tensor.isSequence)
      return;
    if (likeness)
      complete(tensor, *likeness);
    complete(tensor, {.shape = Numbers(tensor.rank(), 1)});
  }

  Goal goal;
  const Shapes &given;
  Tensors &tensors;
  bool hasStaticInputs;
};

/// A flag spreads to all that is computed from a tensor. This clears it where the size is certain.
void clearWhereCertain(bool Tensor::*flag, func::FuncOp function, const Shapes &given,
                       Tensors &tensors) {
  if (llvm::none_of(llvm::make_second_range(tensors), std::mem_fn(flag)))
    return;
  Tensors certain;
  const Inference inference(function, Goal::CertainSizes, given, certain);
  for (const auto &[value, tensor] : certain)
    tensors[value].*flag &= !isKnown(tensor.count());
}

} // namespace

void inferTypes(func::FuncOp function) {
  Tensors tensors;
  const Shapes none;
  const Inference inference(function, Goal::Types, none, tensors);
  Block &body = function.front();
  function.setType(FunctionType::get(function.getContext(), body.getArgumentTypes(),
                                     body.back().getOperandTypes()));
}

void inferSizes(func::FuncOp function, const Shapes &given, Tensors &tensors) {
  const Inference inference(function, Goal::WholeSizes, given, tensors);
  clearWhereCertain(&Tensor::guessed, function, given, tensors);
  // The runtime is not told the size that a user gave for a tensor inside the graph.
  Shapes ofInputs;
  ofInputs.insert_range(
      llvm::make_filter_range(given, [](const auto &entry) { return isInput(entry.first); }));
  clearWhereCertain(&Tensor::dynamic, function, ofInputs, tensors);
}

} // namespace tac::onnx
