// Element-wise ops, and the broadcasts that HLO spells out before them and `tfl` leaves implicit.

#include "dialect/foreign/decomposer.h"
#include "dialect/value_inference.h"
#include "dialect/vhlo_text.h"

#include <llvm/ADT/StringSwitch.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// If the operand comes from a broadcast that `tfl` would leave implicit, the tensor before it.
const TensorFacts *beforeBroadcast(Decomposer &d, const TensorFacts &operand) {
  Operation *producer = operand.absent ? nullptr : operand.value.getDefiningOp();
  const Decomposition *decomposition =
      producer ? d.context.decompositions.lookup(producer) : nullptr;
  if (!decomposition || !decomposition->beforeBroadcast ||
      !(operand.constant || decomposition->parts.empty()))
    return &operand;
  return d.reshaped(operand, *decomposition->beforeBroadcast);
}

/// Every user of `value` is an op that broadcasts its operands in `tfl`, so that the broadcast
/// which made `value` does no work.
bool isImplicit(Value value, int depth) {
  return !value.use_empty() && llvm::all_of(value.getUsers(), [&](Operation *user) {
    const DecompositionRow *declared = declarationOf(user);
    if (declared && declared->rule == broadcast)
      return depth > 0 && isImplicit(user->getResult(0), depth - 1);
    return declared && user->getNumOperands() > 1 &&
           llvm::is_contained({&elementwise, &logical, &compare}, declared->rule);
  });
}

/// Adds parts that run in sequence. The first takes two of `inputs`. Each later one takes the
/// previous result and the next input.
void addChain(Decomposer &d, ArrayRef<OpKind> kinds, ArrayRef<const TensorFacts *> inputs) {
  for (const auto [index, kind] : llvm::enumerate(kinds)) {
    SmallVector<const TensorFacts *> own(kinds.size() == 1 ? inputs : inputs.take_front(2));
    if (index > 0)
      own = {&d.op.output()};
    if (index > 0 && index + 1 < inputs.size())
      own.push_back(inputs[index + 1]);
    d.addPart(kind, own).outputs.truncate(1);
  }
}

void addElementwise(Decomposer &d, ArrayRef<OpKind> kinds) {
  Shape &shape = d.result.shape.emplace();
  for (const TensorFacts *input : d.op.inputs)
    shape = broadcastShape(shape, input->shape);
  SmallVector<const TensorFacts *> inputs;
  for (const TensorFacts *input : d.op.inputs) {
    input = beforeBroadcast(d, *input);
    // Devices broadcast more freely between equal ranks, and a constant can be stored at any.
    if (input->constant && input->rank() > 1 && input->shape.size() < shape.size())
      input = d.reshaped(*input, broadcastShape(Shape(shape.size(), 1), input->shape));
    inputs.push_back(input);
  }
  addChain(d, kinds, inputs);
}

void addSelect(Decomposer &d) {
  addElementwise(d, OpKind::SelectV2);
  const auto isConstantScalar = [](const TensorFacts *input) {
    return input->constant && input->elements() == 1;
  };
  const auto needsNoBroadcast = [&](const TensorFacts *input) {
    return input->constant || input->shape == *d.result.shape;
  };
  OpView &part = d.result.parts.back();
  // A converter folds such a condition, and leaves only the choice. JAX's variance has one.
  if (isConstantScalar(&part.input(0)) && llvm::all_of(part.inputs, needsNoBroadcast)) {
    d.result.parts.clear();
    return;
  }
  // Devices take a scalar as a choice, but no other broadcast.
  for (const TensorFacts *&input : part.inputs)
    if (isConstantScalar(input))
      input = d.reshaped(*input, {});
}

bool amountsTo(Operation *op, OpKind kind) {
  const DecompositionRow *declared = declarationOf(op);
  return declared && declared->parts.size() == 1 && declared->parts.front() == kind;
}

Operation *onlyUser(Operation *op) { return op->hasOneUse() ? *op->user_begin() : nullptr; }

} // namespace

void elementwise(Decomposer &d) {
  const auto element = [](const TensorFacts &tensor) {
    return tensor.absent ? nullptr : getElementTypeOrSelf(builtinTypeFor(tensor.value.getType()));
  };
  if (d.kind() == OpKind::SelectV2)
    addSelect(d);
  else if (d.kind() != OpKind::Cast || element(d.op.input(0)) != element(d.op.output()))
    addElementwise(d, {d.declared.parts.begin(), d.declared.parts.end()});
}

void logical(Decomposer &d) {
  if (d.op.input(0).element.kind != ElementType::Kind::Bool)
    d.onlySimilar();
  elementwise(d);
}

void compare(Decomposer &d) {
  const OpKind kind = llvm::StringSwitch<OpKind>(d.source("comparison_direction").rtrim())
                          .EndsWith("NE", OpKind::NotEqual)
                          .EndsWith("GE", OpKind::GreaterEqual)
                          .EndsWith("GT", OpKind::Greater)
                          .EndsWith("LE", OpKind::LessEqual)
                          .EndsWith("LT", OpKind::Less)
                          .Default(OpKind::Equal);
  addElementwise(d, kind);
}

void errorFunction(Decomposer &d) {
  // `tfl` has it only within GELU, which is x * erfc(...) or x * (1 + erf(...)).
  Operation *user = onlyUser(d.op.op);
  if (user && amountsTo(user, OpKind::Add))
    user = onlyUser(user);
  if (!user || !amountsTo(user, OpKind::Mul))
    d.onlySimilar();
  elementwise(d);
}

void perChannel(Decomposer &d) {
  SmallVector<OpKind> kinds(d.declared.parts.begin(), d.declared.parts.end());
  if (d.isTensorFlow() && kinds.size() > 1 && d.op.integer("is_training", 1) != 0) {
    d.onlySimilar();
    kinds.insert(kinds.begin(), OpKind::Mean);
  }
  addChain(d, kinds, d.op.inputs);
  d.result.shape = d.op.input(0).shape;
}

void normalize(Decomposer &d) {
  // PyTorch writes layer, group and instance normalization this way. The parts are the usual ones
  // for these in a .tflite file.
  const TensorFacts *data = &d.op.input(0);
  const TensorFacts *result = &d.op.output();
  const int64_t feature = d.number("feature_index", 0);
  Shape perFeature(data->shape.size(), 1);
  Shape otherAxes;
  for (int64_t axis = 0; axis < data->rank(); ++axis)
    if (axis == feature)
      perFeature[axis] = data->shape[axis];
    else
      otherAxes.push_back(axis);
  const TensorFacts *axes = d.constant(otherAxes);
  const TensorFacts *statistic = d.reshaped(*result, perFeature);
  const TensorFacts *scale = d.reshaped(d.op.input(1), perFeature);
  const TensorFacts *offset = d.reshaped(d.op.input(2), perFeature);
  TensorFacts &epsilon = d.result.tensors.emplace_front(*result);
  epsilon.shape = {};
  epsilon.constant = true;
  const auto add = [&](OpKind kind, ArrayRef<const TensorFacts *> inputs,
                       const TensorFacts *output) { d.addPart(kind, inputs).outputs = {output}; };
  add(OpKind::Mean, {data, axes}, statistic);
  d.set("keep_dims", 1);
  add(OpKind::SquaredDifference, {data, statistic}, result);
  add(OpKind::Mean, {result, axes}, statistic);
  d.set("keep_dims", 1);
  add(OpKind::Add, {statistic, &epsilon}, statistic);
  add(OpKind::Rsqrt, {statistic}, statistic);
  add(OpKind::Mul, {statistic, scale}, statistic);
  add(OpKind::Sub, {data, statistic}, result);
  add(OpKind::Mul, {result, statistic}, result);
  add(OpKind::Add, {result, offset}, result);
  d.result.shape = data->shape;
}

void broadcast(Decomposer &d) {
  const TensorFacts &input = d.op.input(0);
  const TensorFacts &result = d.op.output();
  Shape axes = d.list("broadcast_dimensions");
  if (d.op.is(OpKind::HloBroadcast))
    for (int64_t axis = 0; axis < input.rank(); ++axis)
      axes.push_back(result.rank() - input.rank() + axis);
  const auto spread = [&](const Shape &sizes) {
    Shape shape(result.shape.size(), 1);
    for (const auto [axis, size] : llvm::zip(axes, sizes))
      if (axis >= 0 && axis < result.rank())
        shape[axis] = size;
    return shape;
  };
  d.result.beforeBroadcast = spread(beforeBroadcast(d, input)->shape);
  d.result.shape =
      d.op.inputs.size() > 1 ? d.asShapeOperand(d.op.input(1))->contents : spread(input.shape);
  if (isImplicit(result.value, /*depth=*/2))
    return;
  const bool repeats = input.elements() != result.elements();
  if (!repeats)
    d.result.alternative.reset();
  d.addPart(repeats ? d.kind() : OpKind::Reshape,
            {d.reshaped(input, spread(input.shape)), d.constant(result.shape)});
}

} // namespace tac::foreign
