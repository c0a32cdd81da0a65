#pragma once

// The inference rules that onnx_ops.td names. Each says what it can of a node's outputs.

#include "dialect/onnx/ir.h"
#include "dialect/onnx/node.h"

namespace tac::onnx {

using Rule = void (*)(Node &);
using Binary = double (*)(double, double);

inline double magnitude(double x) { return std::abs(x); }
inline double roundUp(double x) { return std::ceil(x); }
inline double roundDown(double x) { return std::floor(x); }
inline double negation(double x) { return -x; }
inline double isZero(double x) { return x == 0 ? 1 : 0; }
inline double reciprocal(double x) { return 1 / x; }
inline double squareRoot(double x) { return std::sqrt(x); }
inline double sum(double x, double y) { return x + y; }
inline double difference(double x, double y) { return x - y; }
inline double product(double x, double y) { return x * y; }
inline double quotient(double x, double y) { return x / y; }
inline double power(double x, double y) { return std::pow(x, y); }
inline double larger(double x, double y) { return std::max(x, y); }
inline double smaller(double x, double y) { return std::min(x, y); }
/// ONNX has two kinds, which agree for these signs.
inline double modulo(double x, double y) { return x >= 0 && y > 0 ? std::fmod(x, y) : unknown; }
inline double notComputed(double /*x*/, double /*y*/) { return unknown; }

// elementwise_rules.cc
void sameShape(Node &n);
void identity(Node &n);
void dropout(Node &n);
void convert(Node &n);
void clip(Node &n);
void predicate(Node &n);
void select(Node &n);
void halved(Node &n);
void quantize(Node &n);
void dequantize(Node &n);
void quantizeDynamically(Node &n);
void generated(Node &n);
void generatedLike(Node &n);
void mapValues(Node &n, double (*function)(double));
void broadcastValues(Node &n, Binary combine);

template <double (*Function)(double)>
void unary(Node &n) {
  mapValues(n, Function);
}

template <Binary Combine>
void broadcasting(Node &n) {
  broadcastValues(n, Combine);
}

template <typename Compare>
void comparison(Node &n) {
  broadcastValues(n, [](double x, double y) { return Compare()(x, y) ? 1.0 : 0.0; });
  n.output().element = n.types().getI1Type();
}

// shape_rules.cc
void literal(Node &n);
void shapeOf(Node &n);
void sizeOf(Node &n);
void fill(Node &n);
void range(Node &n);
void flatten(Node &n);
void reshape(Node &n);
void squeeze(Node &n);
void unsqueeze(Node &n);
void expand(Node &n);
void tile(Node &n);
void transpose(Node &n);
void depthToSpace(Node &n);
void spaceToDepth(Node &n);

// indexing_rules.cc
void concatenate(Node &n);
void concatenateQuantized(Node &n);
void split(Node &n);
void slice(Node &n);
void pad(Node &n);
void gather(Node &n);
void gatherPacked(Node &n);
void gatherElements(Node &n);
void gatherNd(Node &n);
void oneHot(Node &n);
void compress(Node &n);
void nonZero(Node &n);
void unique(Node &n);
void topK(Node &n);
void suppression(Node &n);

// window_rules.cc
void convolution(Node &n);
void transposedConvolution(Node &n);
void pool(Node &n);
void globalPool(Node &n);
void regionPool(Node &n);
void resize(Node &n);
void gridSample(Node &n);
void fourier(Node &n);
void shortTimeFourier(Node &n);
void argReduction(Node &n);
void reduceValues(Node &n, Binary combine);

template <Binary Combine>
void reduction(Node &n) {
  reduceValues(n, Combine);
}

// layer_rules.cc
void matMul(Node &n);
void packedMatMul(Node &n);
void einsum(Node &n);
void recurrent(Node &n);
void batchNormalization(Node &n);
void layerNormalization(Node &n);
void embedding(Node &n);
void attention(Node &n);
void multiHeadAttention(Node &n);
void groupQueryAttention(Node &n);
void projectAndAttend(Node &n, const Tensor &past);

template <size_t PastOperand>
void projectedAttention(Node &n) {
  projectAndAttend(n, n.input(PastOperand));
}

template <Rule Inner>
void accumulated(Node &n) {
  Inner(n);
  n.output().element = n.types().getI32Type();
}

/// Applies a rule to some of the operands. The results have the element type of `TypeOperand`, or
/// are floats if that is left out.
template <Rule Inner, size_t TypeOperand, size_t... Operands>
void quantized(Node &n) {
  const mlir::Type element =
      n.has(TypeOperand) ? n.input(TypeOperand).element : n.types().getF32Type();
  n.inputs = {(n.has(Operands) ? n.inputs[Operands] : nullptr)...};
  Inner(n);
  for (Tensor &output : n.outputs)
    output.element = element;
}

// control_rules.cc
void call(Node &n);
void branch(Node &n);
void loop(Node &n);
void scan(Node &n);
void makeSequence(Node &n);
void extendSequence(Node &n);
void splitToSequence(Node &n);
void itemOfSequence(Node &n);
void joinSequence(Node &n);
void lengthOfSequence(Node &n);

} // namespace tac::onnx
