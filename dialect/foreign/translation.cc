#include "dialect/foreign/translation.h"

#include "dialect/attributes.h"
#include "dialect/value_inference.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// Above twice any real rank.
constexpr int64_t longestList = 64;

void append(Shape &values, int64_t value) {
  if (std::ssize(values) < longestList)
    values.push_back(bounded(value));
}

Shape numbersIn(StringRef source) {
  Shape values;
  while (!source.empty())
    if (int64_t value = 0; !source.consumeInteger(10, value))
      append(values, value);
    else
      source =
          llvm::isDigit(source.front()) ? source.drop_while(llvm::isDigit) : source.drop_front();
  return values;
}

/// From `integer_v1<1 : i64>` or `tensor_v1<dense<1> : tensor<2xi64>>`.
Shape numbersInVhlo(StringRef source) {
  const auto [data, type] = source.split('<').second.split(':');
  Shape values = numbersIn(data);
  int64_t count = 1;
  for (const int64_t size : numbersIn(type.split('i').first))
    count = product(count, size);
  if (values.size() == 1)
    values.assign(std::clamp<int64_t>(count, 0, longestList), int64_t{values[0]});
  return values;
}

/// From `dot<..., name = [1, 2], ...>`.
Shape numbersInField(StringRef source, StringRef name) {
  const StringRef value = source.split(name).second.ltrim(" =");
  return numbersIn(value.take_front(value.starts_with("[") ? value.find(']') : value.find(',')));
}

} // namespace

int64_t product(int64_t a, int64_t b) {
  constexpr double largest = 1LL << 50;
  return static_cast<int64_t>(
      std::clamp(static_cast<double>(a) * static_cast<double>(b), -largest, largest));
}

Translation::Translation(const KnownOp &known, const OpView &op, const ModelFacts &facts)
    : known(known), op(op), facts(facts),
      meaning{.kind = known.isOnlySimilar ? Meaning::Kind::Similar : Meaning::Kind::Equivalent,
              .alternative = known.alternative} {}

OpView &Translation::addPart(StringRef type, ArrayRef<const TensorFacts *> inputs) {
  OpView &part = meaning.parts.emplace_back(OpView{.op = op.op, .type = type.str()});
  part.inputs.assign(inputs);
  part.outputs = op.outputs;
  part.partAttributes = DictionaryAttr::get(op.op->getContext());
  return part;
}

void Translation::set(StringRef name, int64_t value) {
  DictionaryAttr &attributes = meaning.parts.back().partAttributes;
  attributes = withEntry(attributes, name, Builder(op.op).getI64IntegerAttr(value));
}

void Translation::set(StringRef name, StringRef value) {
  DictionaryAttr &attributes = meaning.parts.back().partAttributes;
  attributes = withEntry(attributes, name, Builder(op.op).getStringAttr(value));
}

const TensorFacts *Translation::reshaped(const TensorFacts &tensor, Shape shape) {
  TensorFacts &copy = meaning.tensors.emplace_front(tensor);
  copy.shape = std::move(shape);
  return &copy;
}

const TensorFacts *Translation::constant(Shape values, const std::optional<Shape> &shape) {
  return &meaning.tensors.emplace_front(
      TensorFacts{.value = op.output().value,
                  .shape = shape.value_or(Shape{std::ssize(values)}),
                  .contents = std::move(values),
                  .element = ElementType::of(Builder(op.op).getI32Type()),
                  .constant = true});
}

const TensorFacts *Translation::settled(const TensorFacts &operand) {
  Shape values = valuesOf(operand);
  const bool isKnown = operand.constant || !values.empty();
  meaning.hasRunTimeShape |= !isKnown;
  return isKnown && !operand.absent && operand.element.isInteger() && !op.outputs.empty()
             ? constant(std::move(values), operand.shape)
             : &operand;
}

std::optional<int64_t> Translation::declaredSize(int64_t axis, int64_t rank) const {
  Value value = op.output().value;
  for (int step = 0; step < 2; ++step) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (type && type.getRank() == rank && !type.isDynamicDim(axis))
      return type.getDimSize(axis);
    const KnownOp *user = value.use_empty() ? nullptr : lookUp(*value.user_begin());
    if (!user || (user->translate != elementwise && user->translate != perChannel))
      break;
    value = value.user_begin()->getResult(0);
  }
  return std::nullopt;
}

Shape Translation::list(StringRef name) const {
  const Attribute attribute = op.op->getAttr(name);
  if (isa_and_present<OpaqueAttr>(attribute))
    return numbersInVhlo(source(name));
  if (!attribute) {
    const StringRef numbers = source("dot_dimension_numbers");
    return numbersInField(numbers.empty() ? source("dimension_numbers") : numbers, name);
  }
  Shape values;
  if (auto array = dyn_cast<DenseI64ArrayAttr>(attribute))
    for (const int64_t value : array.asArrayRef())
      append(values, value);
  if (auto tensor = dyn_cast<DenseIntElementsAttr>(attribute))
    for (auto next = tensor.begin(); next != tensor.end() && std::ssize(values) < longestList;)
      append(values, (*next++).sextOrTrunc(64).getSExtValue());
  for (const Attribute element : isa<ArrayAttr>(attribute) ? elementsOf(attribute) : attribute)
    if (const std::optional<int64_t> value = integerOf(element))
      append(values, *value);
  return values;
}

int64_t Translation::number(StringRef name, int64_t fallback) const {
  return elementOr(list(name), 0, fallback);
}

StringRef Translation::source(StringRef name) const {
  const Attribute attribute = op.op->getAttr(name);
  auto opaque = dyn_cast_if_present<OpaqueAttr>(attribute);
  return opaque ? opaque.getAttrData() : stringOf(attribute);
}

} // namespace tac::foreign
