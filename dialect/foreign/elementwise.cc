// Element-wise ops, and the broadcasts that HLO spells out before them and `tfl` leaves implicit.

#include "dialect/foreign/dialects.h"
#include "dialect/foreign/translation.h"
#include "dialect/foreign/vhlo.h"
#include "dialect/value_inference.h"

#include <llvm/ADT/StringSwitch.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// The operand as it was before a broadcast that costs nothing.
const TensorFacts *narrowed(Translation &t, const TensorFacts &operand) {
  Operation *producer = operand.absent ? nullptr : operand.value.getDefiningOp();
  const Meaning *meaning = producer ? t.facts.meaningOf(producer) : nullptr;
  if (!meaning || !meaning->beforeBroadcast || !(operand.constant || meaning->parts.empty()))
    return &operand;
  return t.reshaped(operand, *meaning->beforeBroadcast);
}

/// Every use broadcasts the value by itself in `tfl`.
bool isImplicit(Value value, int depth) {
  return !value.use_empty() && llvm::all_of(value.getUsers(), [&](Operation *user) {
    const KnownOp *known = lookUp(user);
    if (known && known->translate == broadcast)
      return depth > 0 && isImplicit(user->getResult(0), depth - 1);
    return known && user->getNumOperands() > 1 &&
           llvm::is_contained({&elementwise, &logical, &compare}, known->translate);
  });
}

/// The first part takes two operands, and each later one the result so far and one more.
void addChain(Translation &t, ArrayRef<std::string> types, ArrayRef<const TensorFacts *> inputs) {
  for (const auto [index, type] : llvm::enumerate(types)) {
    SmallVector<const TensorFacts *> own(types.size() == 1 ? inputs : inputs.take_front(2));
    if (index > 0)
      own = {&t.op.output()};
    if (index > 0 && index + 1 < inputs.size())
      own.push_back(inputs[index + 1]);
    t.addPart(type, own).outputs.truncate(1);
  }
}

void addElementwise(Translation &t, ArrayRef<std::string> types) {
  Shape &shape = t.meaning.shape.emplace();
  for (const TensorFacts *input : t.op.inputs)
    shape = broadcastShape(shape, input->shape);
  SmallVector<const TensorFacts *> inputs;
  for (const TensorFacts *input : t.op.inputs) {
    input = narrowed(t, *input);
    // Devices broadcast more freely between equal ranks, and a constant can be stored at any.
    if (input->constant && input->rank() > 1 && input->shape.size() < shape.size())
      input = t.reshaped(*input, broadcastShape(Shape(shape.size(), 1), input->shape));
    inputs.push_back(input);
  }
  addChain(t, types, inputs);
}

bool amountsTo(Operation *op, StringRef type) {
  const KnownOp *known = lookUp(op);
  return known && known->types.size() == 1 && known->types.front() == type;
}

Operation *onlyUser(Operation *op) { return op->hasOneUse() ? *op->user_begin() : nullptr; }

} // namespace

void elementwise(Translation &t) {
  const auto element = [](const TensorFacts &tensor) {
    return tensor.absent ? nullptr : getElementTypeOrSelf(builtinTypeFor(tensor.value.getType()));
  };
  if (t.type() != "cast" || element(t.op.input(0)) != element(t.op.output()))
    addElementwise(t, t.known.types);
}

void logical(Translation &t) {
  if (t.op.input(0).element.kind != ElementType::Kind::Bool)
    t.onlySimilar();
  elementwise(t);
}

void compare(Translation &t) {
  const StringRef type = llvm::StringSwitch<StringRef>(t.source("comparison_direction").rtrim())
                             .EndsWith("NE", "not_equal")
                             .EndsWith("GE", "greater_equal")
                             .EndsWith("GT", "greater")
                             .EndsWith("LE", "less_equal")
                             .EndsWith("LT", "less")
                             .Default("equal");
  addElementwise(t, type.str());
}

void errorFunction(Translation &t) {
  // `tfl` has it only within GELU, which is x * erfc(...) or x * (1 + erf(...)).
  Operation *user = onlyUser(t.op.op);
  if (user && amountsTo(user, "add"))
    user = onlyUser(user);
  if (!user || !amountsTo(user, "mul"))
    t.onlySimilar();
  elementwise(t);
}

void perChannel(Translation &t) {
  SmallVector<std::string> types(t.known.types);
  if (t.op.type.starts_with("tf.") && types.size() > 1 && t.op.integer("is_training", 1) != 0) {
    t.onlySimilar();
    types.insert(types.begin(), "mean");
  }
  addChain(t, types, t.op.inputs);
  t.meaning.shape = t.op.input(0).shape;
}

void normalize(Translation &t) {
  // PyTorch writes layer, group and instance normalization this way. The parts are the usual ones
  // for these in a .tflite file.
  const TensorFacts *data = &t.op.input(0);
  const TensorFacts *result = &t.op.output();
  const int64_t feature = t.number("feature_index", 0);
  Shape perFeature(data->shape.size(), 1);
  Shape otherAxes;
  for (int64_t axis = 0; axis < data->rank(); ++axis)
    if (axis == feature)
      perFeature[axis] = data->shape[axis];
    else
      otherAxes.push_back(axis);
  const TensorFacts *axes = t.constant(otherAxes);
  const TensorFacts *statistic = t.reshaped(*result, perFeature);
  const TensorFacts *scale = t.reshaped(t.op.input(1), perFeature);
  const TensorFacts *offset = t.reshaped(t.op.input(2), perFeature);
  TensorFacts &epsilon = t.meaning.tensors.emplace_front(*result);
  epsilon.shape = {};
  epsilon.constant = true;
  const auto add = [&](StringRef type, ArrayRef<const TensorFacts *> inputs,
                       const TensorFacts *output) { t.addPart(type, inputs).outputs = {output}; };
  add("mean", {data, axes}, statistic);
  t.set("keep_dims", 1);
  add("squared_difference", {data, statistic}, result);
  add("mean", {result, axes}, statistic);
  t.set("keep_dims", 1);
  add("add", {statistic, &epsilon}, statistic);
  add("rsqrt", {statistic}, statistic);
  add("mul", {statistic, scale}, statistic);
  add("sub", {data, statistic}, result);
  add("mul", {result, statistic}, result);
  add("add", {result, offset}, result);
  t.meaning.shape = data->shape;
}

void broadcast(Translation &t) {
  const TensorFacts &input = t.op.input(0);
  const TensorFacts &result = t.op.output();
  Shape axes = t.list("broadcast_dimensions");
  if (commonName(t.op.op) == "hlo.broadcast")
    for (int64_t axis = 0; axis < input.rank(); ++axis)
      axes.push_back(result.rank() - input.rank() + axis);
  const auto spread = [&](const Shape &sizes) {
    Shape shape(result.shape.size(), 1);
    for (const auto [axis, size] : llvm::zip(axes, sizes))
      if (axis >= 0 && axis < result.rank())
        shape[axis] = size;
    return shape;
  };
  t.meaning.beforeBroadcast = spread(narrowed(t, input)->shape);
  t.meaning.shape =
      t.op.inputs.size() > 1 ? t.settled(t.op.input(1))->contents : spread(input.shape);
  if (isImplicit(result.value, /*depth=*/2))
    return;
  const bool repeats = input.elements() != result.elements();
  if (!repeats)
    t.meaning.alternative = "";
  t.addPart(repeats ? t.type() : "reshape",
            {t.reshaped(input, spread(input.shape)), t.constant(result.shape)});
}

} // namespace tac::foreign
