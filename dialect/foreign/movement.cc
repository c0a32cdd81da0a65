// Ops that move data. HLO has as attributes what `tfl` has as constant operands.

#include "dialect/foreign/translation.h"
#include "dialect/op_semantics.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::foreign {
namespace {

bool allAre(ArrayRef<int64_t> values, int64_t wanted) {
  return llvm::all_of(values, [&](int64_t value) { return value == wanted; });
}

bool isZero(const TensorFacts &tensor) {
  Operation *producer = tensor.absent ? nullptr : tensor.value.getDefiningOp();
  auto value = producer && isLiteral(producer) ? producer->getAttrOfType<SplatElementsAttr>("value")
                                               : nullptr;
  return value && llvm::all_of(value.getRawData(), [](char byte) { return byte == 0; });
}

} // namespace

void direct(Translation &t) {
  if (t.known.types.empty())
    return;
  auto inputs = t.op.inputs;
  if (!t.known.isOnlySimilar)
    for (const unsigned index : shapeOperands(t.type()))
      if (index < inputs.size())
        inputs[index] = t.settled(*inputs[index]);
  t.addPart(t.type(), inputs);
  if (t.op.op->hasAttr("depth_radius"))
    t.set("radius", t.number("depth_radius", 0));
}

void concatenate(Translation &t) {
  ArrayRef<const TensorFacts *> inputs = t.op.inputs;
  int64_t axis = t.number("dimension", 0);
  if (t.op.type.starts_with("tf.") && !inputs.empty()) {
    const bool isFirst = t.op.type == "tf.Concat";
    axis = elementOr(t.settled(isFirst ? *inputs.front() : *inputs.back())->contents, 0, 0);
    inputs = isFirst ? inputs.drop_front() : inputs.drop_back();
  }
  t.addPart(t.type(), inputs);
  t.set("axis", axis);
}

void dimensionSize(Translation &t) {
  const int64_t size = t.op.input(0).dimension(t.number("dimension", 0));
  t.addPart(t.type(), t.reshaped(t.op.input(0), {size}));
  t.meaning.shape.emplace();
}

void readVariable(Translation &t) {
  direct(t);
  // A handle's type may say what it holds, `!tf_type.resource<tensor<3x8xf32>>`, before a cast.
  Value handle = t.op.input(0).value;
  for (int casts = 0; handle && casts < 4; ++casts) {
    auto type = dyn_cast<OpaqueType>(getElementTypeOrSelf(handle));
    if (StringRef held = type ? type.getTypeData() : ""; held.consume_front("resource<tensor<")) {
      Shape shape;
      for (int64_t size = 0; !held.consumeInteger(10, size) && held.consume_front("x");)
        shape.push_back(size);
      if (!held.starts_with("?") && !held.starts_with("*"))
        t.meaning.shape = shape;
      return;
    }
    Operation *producer = handle.getDefiningOp();
    const bool isCast = producer && isNamed(producer, "tf.Cast") && producer->getNumOperands() == 1;
    handle = isCast ? producer->getOperand(0) : nullptr;
  }
}

void gather(Translation &t) {
  // The last axis of HLO's indices lists a start for each axis that is indexed.
  Shape indices = t.op.input(1).shape;
  const Shape indexed = t.list("start_index_map");
  if (indexed.size() == 1 && t.number("index_vector_dim", 0) + 1 == std::ssize(indices) &&
      !indices.empty())
    indices.pop_back();
  const bool isSimple = indexed.size() <= 1;
  t.addPart(isSimple ? "gather" : "gather_nd",
            {&t.op.input(0), t.reshaped(t.op.input(1), indices)});
  t.set("axis", elementOr(indexed, 0, t.number("dim", 0)));
  // `tfl` takes single positions of the indexed axes, and all of the others.
  for (const auto [axis, size] : llvm::enumerate(t.list("slice_sizes")))
    if (size != 1 && (llvm::is_contained(indexed, static_cast<int64_t>(axis)) ||
                      size != t.op.input(0).dimension(static_cast<int64_t>(axis))))
      t.onlySimilar();
}

void tensorFlowGather(Translation &t) {
  const int64_t axis = elementOr(t.settled(t.op.input(2))->contents, 0, 0);
  t.addPart(t.type(), {&t.op.input(0), &t.op.input(1)});
  t.set("axis", axis);
}

void pad(Translation &t) {
  Shape margins;
  for (const auto [low, high] : llvm::zip(t.list("edge_padding_low"), t.list("edge_padding_high")))
    margins.append({low, high});
  if (!allAre(t.list("interior_padding"), 0) ||
      llvm::any_of(margins, [](int64_t margin) { return margin < 0; }))
    t.onlySimilar();
  const TensorFacts *paddings = t.constant(margins, Shape{std::ssize(margins) / 2, 2});
  if (isZero(t.op.input(1))) {
    t.addPart("pad", {&t.op.input(0), paddings});
    t.meaning.alternative = t.type();
  } else {
    t.addPart(t.type(), {&t.op.input(0), paddings, &t.op.input(1)});
  }
}

void slice(Translation &t) {
  const TensorFacts &input = t.op.input(0);
  const Shape starts = t.list("start_indices");
  const Shape strides = t.list("strides");
  if (!allAre(strides, 1)) {
    t.addPart("strided_slice", {&input, t.constant(starts), t.constant(t.list("limit_indices")),
                                t.constant(strides)});
    return;
  }
  // A dynamic slice has an operand for the start along each axis.
  const TensorFacts *start = t.constant(starts);
  for (const TensorFacts *index : llvm::drop_begin(t.op.inputs, t.op.inputs.empty() ? 0 : 1))
    if (!index->constant)
      start = t.reshaped(*index, {input.rank()});
  t.addPart("slice", {&input, start, t.constant(t.op.output().shape)});
}

void transpose(Translation &t) {
  t.addPart(t.type(), {&t.op.input(0), t.constant(t.list("permutation"))});
}

} // namespace tac::foreign
