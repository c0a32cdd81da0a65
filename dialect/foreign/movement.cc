// Ops that move data. HLO has as attributes what `tfl` has as constant operands.

#include "dialect/foreign/decomposer.h"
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

void direct(Decomposer &d) {
  if (d.declared.parts.empty())
    return;
  auto inputs = d.op.inputs;
  if (!d.declared.isOnlySimilar)
    for (const unsigned index : infoOf(d.kind()).shapeOperands)
      if (index < inputs.size())
        inputs[index] = d.asShapeOperand(*inputs[index]);
  d.addPart(d.kind(), inputs);
  if (d.op.op->hasAttr("depth_radius"))
    d.set("radius", d.number("depth_radius", 0));
}

void concatenate(Decomposer &d) {
  ArrayRef<const TensorFacts *> inputs = d.op.inputs;
  int64_t axis = d.number("dimension", 0);
  if (d.isTensorFlow() && !inputs.empty()) {
    const bool isFirst = d.op.is(OpKind::TfConcat);
    axis = elementOr(d.asShapeOperand(isFirst ? *inputs.front() : *inputs.back())->contents, 0, 0);
    inputs = isFirst ? inputs.drop_front() : inputs.drop_back();
  }
  d.addPart(d.kind(), inputs);
  d.set("axis", axis);
}

void dimensionSize(Decomposer &d) {
  const int64_t size = d.op.input(0).dimension(d.number("dimension", 0));
  d.addPart(d.kind(), d.reshaped(d.op.input(0), {size}));
  d.result.shape.emplace();
}

void readVariable(Decomposer &d) {
  direct(d);
  // A handle's type may say what it holds, `!tf_type.resource<tensor<3x8xf32>>`, before a cast.
  Value handle = d.op.input(0).value;
  for (int casts = 0; handle && casts < 4; ++casts) {
    auto type = dyn_cast<OpaqueType>(getElementTypeOrSelf(handle));
    if (StringRef held = type ? type.getTypeData() : ""; held.consume_front("resource<tensor<")) {
      Shape shape;
      for (int64_t size = 0; !held.consumeInteger(10, size) && held.consume_front("x");)
        shape.push_back(size);
      if (!held.starts_with("?") && !held.starts_with("*"))
        d.result.shape = shape;
      return;
    }
    Operation *producer = handle.getDefiningOp();
    const bool isCast =
        producer && isOp(producer, OpKind::TfCast) && producer->getNumOperands() == 1;
    handle = isCast ? producer->getOperand(0) : nullptr;
  }
}

void gather(Decomposer &d) {
  // The last axis of HLO's indices lists a start for each axis that is indexed.
  Shape indices = d.op.input(1).shape;
  const Shape indexed = d.list("start_index_map");
  if (indexed.size() == 1 && d.number("index_vector_dim", 0) + 1 == std::ssize(indices) &&
      !indices.empty())
    indices.pop_back();
  const bool isSimple = indexed.size() <= 1;
  d.addPart(isSimple ? OpKind::Gather : OpKind::GatherNd,
            {&d.op.input(0), d.reshaped(d.op.input(1), indices)});
  d.set("axis", elementOr(indexed, 0, d.number("dim", 0)));
  // `tfl` takes single positions of the indexed axes, and all of the others.
  for (const auto [axis, size] : llvm::enumerate(d.list("slice_sizes")))
    if (size != 1 && (llvm::is_contained(indexed, static_cast<int64_t>(axis)) ||
                      size != d.op.input(0).dimension(static_cast<int64_t>(axis))))
      d.onlySimilar();
}

void tensorFlowGather(Decomposer &d) {
  const int64_t axis = elementOr(d.asShapeOperand(d.op.input(2))->contents, 0, 0);
  d.addPart(d.kind(), {&d.op.input(0), &d.op.input(1)});
  d.set("axis", axis);
}

void pad(Decomposer &d) {
  Shape margins;
  for (const auto [low, high] : llvm::zip(d.list("edge_padding_low"), d.list("edge_padding_high")))
    margins.append({low, high});
  if (!allAre(d.list("interior_padding"), 0) ||
      llvm::any_of(margins, [](int64_t margin) { return margin < 0; }))
    d.onlySimilar();
  const TensorFacts *paddings = d.constant(margins, Shape{std::ssize(margins) / 2, 2});
  if (isZero(d.op.input(1))) {
    d.addPart(OpKind::Pad, {&d.op.input(0), paddings});
    d.result.alternative = d.kind();
  } else {
    d.addPart(d.kind(), {&d.op.input(0), paddings, &d.op.input(1)});
  }
}

void slice(Decomposer &d) {
  const TensorFacts &input = d.op.input(0);
  const Shape starts = d.list("start_indices");
  const Shape strides = d.list("strides");
  if (!allAre(strides, 1)) {
    d.addPart(OpKind::StridedSlice, {&input, d.constant(starts),
                                     d.constant(d.list("limit_indices")), d.constant(strides)});
    return;
  }
  // A dynamic slice has an operand for the start along each axis.
  const TensorFacts *start = d.constant(starts);
  for (const TensorFacts *index : llvm::drop_begin(d.op.inputs, d.op.inputs.empty() ? 0 : 1))
    if (!index->constant)
      start = d.reshaped(*index, {input.rank()});
  d.addPart(OpKind::Slice, {&input, start, d.constant(d.op.output().shape)});
}

void transpose(Decomposer &d) {
  d.addPart(d.kind(), {&d.op.input(0), d.constant(d.list("permutation"))});
}

} // namespace tac::foreign
