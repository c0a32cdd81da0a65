#include "dialect/onnx/node.h"

#include "dialect/onnx/ir.h"

using namespace mlir;

namespace tac::onnx {
namespace {

double numberOf(Attribute attribute) {
  if (auto real = dyn_cast_if_present<FloatAttr>(attribute))
    return real.getValueAsDouble();
  const std::optional<int64_t> integer = integerOf(attribute);
  return integer ? static_cast<double>(*integer) : unknown;
}

} // namespace

const Tensor &Node::input(size_t index) const {
  static const Tensor absent;
  return has(index) ? *inputs[index] : absent;
}

double Node::number(StringRef name, double fallback) const {
  const Attribute attribute = op->getAttr(name);
  return attribute ? numberOf(attribute) : fallback;
}

StringRef Node::word(StringRef name) const { return stringOf(op->getAttr(name)); }

Numbers Node::numbers(StringRef name) const { return tensorOf(op->getAttr(name)).values; }

std::optional<Numbers> Node::numbers(StringRef name, size_t operand) const {
  if (has(operand))
    return input(operand).list();
  return op->hasAttr(name) ? tensorOf(op->getAttr(name)).list() : Numbers();
}

Type Node::type(StringRef name, Type fallback) const {
  const int64_t dataType = integerOf(op->getAttr(name)).value_or(0);
  return dataType == 0 ? fallback : elementTypeFor(dataType, op->getContext());
}

double Node::dependsOnData(double guess) {
  hasGuessed = true;
  return hasWholeSizes ? guess : unknown;
}

Tensor tensorOf(Attribute value) {
  Tensor tensor;
  const auto setList = [&](Type element, auto list) {
    tensor = {element, Numbers{static_cast<double>(list.size())}};
    if (list.size() <= mostValues)
      tensor.values.assign(list.begin(), list.end());
  };
  if (auto integers = dyn_cast_if_present<DenseI64ArrayAttr>(value)) {
    setList(integers.getElementType(), integers.asArrayRef());
  } else if (auto reals = dyn_cast_if_present<DenseF32ArrayAttr>(value)) {
    setList(reals.getElementType(), reals.asArrayRef());
  } else if (isa_and_present<IntegerAttr, FloatAttr>(value)) {
    tensor = {cast<TypedAttr>(value).getType(), Numbers(), {numberOf(value)}};
  } else if (auto elements = dyn_cast_if_present<ElementsAttr>(value)) {
    const ArrayRef<int64_t> shape = elements.getShapedType().getShape();
    tensor = {elements.getElementType(), Numbers(shape.begin(), shape.end())};
    if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
        dense && tensor.count() <= mostValues)
      for (const Attribute element : dense.getValues<Attribute>())
        tensor.values.push_back(numberOf(element));
  }
  return tensor;
}

} // namespace tac::onnx
