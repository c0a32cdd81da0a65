// The layers that ONNX and ONNX Runtime have one op for, and `tfl` has several or none.

#include "dialect/foreign/decomposer.h"
#include "dialect/op_semantics.h"

#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac::foreign {
namespace {

int64_t atLeastOne(double size) { return static_cast<int64_t>(std::clamp(size, 1.0, 1e15)); }

/// The tensor as a matrix, with its last axis as the columns.
const TensorFacts *asMatrix(Decomposer &d, const TensorFacts &tensor) {
  const int64_t columns = std::max<int64_t>(1, tensor.dimension(-1));
  return d.reshaped(tensor, {atLeastOne(tensor.elements() / columns), columns});
}

/// Scores, their softmax, and their product with the values, for each head.
void addAttention(Decomposer &d, int64_t keys) {
  const TensorFacts &result = d.op.output();
  const int64_t heads =
      result.rank() == 4 ? result.dimension(1) : d.number("num_heads", d.number("q_num_heads", 1));
  const int64_t batch = atLeastOne(static_cast<double>(result.dimension(0)) * heads);
  const int64_t queries = std::max<int64_t>(1, result.dimension(-2));
  const int64_t size = atLeastOne(result.elements() / batch / queries);
  const TensorFacts *rows = d.reshaped(result, {batch, queries, size});
  const TensorFacts *scores = d.reshaped(result, {batch, queries, keys});
  d.addPart(OpKind::BatchMatmul, {rows, d.reshaped(result, {batch, size, keys})}).outputs = {
      scores};
  d.addPart(OpKind::Softmax, scores).outputs = {scores};
  d.addPart(OpKind::BatchMatmul, {scores, d.reshaped(result, {batch, keys, size})}).outputs = {
      rows};
}

/// The keys of earlier calls count too, and are in the cache that the op returns.
int64_t keysOr(const Decomposer &d, int64_t own) {
  return d.op.output(1).absent ? own : d.op.output(1).dimension(-2);
}

} // namespace

void onnxAttention(Decomposer &d) {
  const TensorFacts &key = d.op.input(d.op.input(1).absent ? 0 : 1);
  addAttention(d, keysOr(d, key.dimension(key.rank() == 4 ? 2 : 1)));
}

void onnxProjectedAttention(Decomposer &d) {
  const TensorFacts *input = asMatrix(d, d.op.input(0));
  const TensorFacts &weights = d.op.input(1);
  d.addPart(OpKind::FullyConnected,
            {input, d.reshaped(weights, {weights.dimension(1), weights.dimension(0)})})
      .outputs = {d.reshaped(d.op.output(), {input->dimension(0), weights.dimension(1)})};
  addAttention(d, keysOr(d, d.op.input(0).dimension(1)));
}

void onnxNormalize(Decomposer &d) {
  const TensorFacts *result = &d.op.output();
  Shape perRow = result->shape;
  if (!perRow.empty())
    perRow.back() = 1;
  const TensorFacts *statistic = d.reshaped(*result, perRow);
  const TensorFacts *data = d.op.input(0).shape == result->shape ? &d.op.input(0) : result;
  for (const OpKind kind : d.declared.parts)
    d.addPart(kind, std::exchange(data, result)).outputs = {kind == OpKind::Mean ? statistic
                                                                                 : result};
}

void onnxRecurrent(Decomposer &d) {
  d.addPart(d.kind(), {&d.op.input(0), asMatrix(d, d.op.input(1)), asMatrix(d, d.op.input(2))});
}

void onnxPackedMatMul(Decomposer &d) {
  TensorFacts &weights = d.result.tensors.emplace_front(d.op.input(1));
  weights.shape = {d.number("N", 1), d.number("K", 1)};
  weights.element =
      ElementType::of(Builder(d.op.op).getIntegerType(d.number("bits", 4) > 4 ? 8 : 4));
  weights.blockwise = true;
  d.addPart(OpKind::FullyConnected, {&d.op.input(0), &weights});
}

void onnxResize(Decomposer &d) {
  const StringRef mode = d.source("mode");
  d.addPart(mode.empty() || mode == "nearest" ? OpKind::ResizeNearestNeighbor
                                              : OpKind::ResizeBilinear,
            &d.op.input(0));
}

void onnxPower(Decomposer &d) {
  // Exporters write a square this way, and runtimes multiply.
  const TensorFacts &exponent = d.op.input(1);
  Operation *literal =
      exponent.constant && !exponent.absent ? exponent.value.getDefiningOp() : nullptr;
  auto value = literal ? literal->getAttrOfType<SplatElementsAttr>("value") : nullptr;
  const bool isTwo = value && isLiteral(literal) && isa<FloatType>(value.getElementType()) &&
                     value.getSplatValue<APFloat>().isExactlyValue(2);
  if (isTwo || exponent.contents == Shape{2})
    d.addPart(OpKind::Square, &d.op.input(0));
  else
    elementwise(d);
}

} // namespace tac::foreign
