// Ops whose results have the shape of their operands.

#include "dialect/onnx/rules.h"

using namespace mlir;

namespace tac::onnx {
namespace {

Type unsignedByte(const Node &n) { return n.types().getIntegerType(8, /*isSigned=*/false); }

} // namespace

void sameShape(Node &n) {
  for (Tensor &output : n.outputs)
    output.shape = n.input(0).shape;
}

void identity(Node &n) { n.output() = n.input(0); }

void dropout(Node &n) {
  sameShape(n);
  constexpr double firstWithBooleanMask = 10;
  if (n.number(opsetAttribute, firstWithBooleanMask) >= firstWithBooleanMask)
    n.output(1).element = n.types().getI1Type();
}

void convert(Node &n) {
  identity(n);
  n.output().element = n.type("to", n.input(1).element);
}

void clip(Node &n) {
  constexpr double far = std::numeric_limits<double>::infinity();
  const double low = n.has(1) ? n.input(1).scalar() : n.number("min", -far);
  const double high = n.has(2) ? n.input(2).scalar() : n.number("max", far);
  identity(n);
  for (double &value : n.output().values)
    value = low <= high ? std::clamp(value, low, high) : unknown;
}

void predicate(Node &n) {
  sameShape(n);
  n.output().element = n.types().getI1Type();
}

void select(Node &n) {
  Tensor &result = n.output();
  result.element = n.input(1).element ? n.input(1).element : n.input(2).element;
  result.shape = broadcast(n.input(0).shape, broadcast(n.input(1).shape, n.input(2).shape));
  result.compute([&](const Numbers &index) {
    const double condition = n.input(0).at(index);
    return isKnown(condition) ? n.input(condition == 0 ? 2 : 1).at(index) : unknown;
  });
}

void halved(Node &n) {
  sameShape(n);
  if (n.output().rank() > 0)
    n.output().shape->back() /= 2;
}

void quantize(Node &n) {
  sameShape(n);
  n.output().element = n.has(2) ? n.input(2).element : n.type("output_dtype", unsignedByte(n));
}

void dequantize(Node &n) {
  sameShape(n);
  n.output().element = n.type("output_dtype", n.input(1).element);
}

void quantizeDynamically(Node &n) {
  n.output(0) = {unsignedByte(n), n.input(0).shape};
  n.output(1) = {n.types().getF32Type(), Numbers()};
  n.output(2) = {unsignedByte(n), Numbers()};
}

void generated(Node &n) {
  n.output() = {n.type("dtype", n.types().getF32Type()), n.numbers("shape")};
}

void generatedLike(Node &n) {
  n.output() = {n.type("dtype", n.input(0).element), n.input(0).shape};
}

void mapValues(Node &n, double (*function)(double)) {
  identity(n);
  for (double &value : n.output().values)
    value = isKnown(value) ? function(value) : unknown;
}

void broadcastValues(Node &n, Binary combine) {
  Tensor &result = n.output();
  result.shape = n.input(0).shape;
  // Before opset 7, the first operand was never broadcast.
  for (size_t index = 1; index < n.inputs.size() && !n.op->hasAttr("broadcast"); ++index)
    result.shape = broadcast(result.shape, n.input(index).shape);
  result.compute([&](const Numbers &position) {
    double value = n.input(0).at(position);
    for (size_t index = 1; index < n.inputs.size(); ++index) {
      const double other = n.input(index).at(position);
      value = isKnown(value) && isKnown(other) ? combine(value, other) : unknown;
    }
    return value;
  });
}

} // namespace tac::onnx
