#include "dialect/foreign/decomposer.h"

#include "dialect/attributes.h"
#include "dialect/value_inference.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// Lists have at most two numbers for each axis, and no real tensor has half this many axes.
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

Decomposer::Decomposer(const DecompositionRow &declared, const OpView &op,
                       const ModuleContext &context)
    : declared(declared), op(op), context(context),
      result{.kind = declared.isOnlySimilar ? Decomposition::Kind::Similar
                                            : Decomposition::Kind::Equivalent} {
  if (declared.alternative != OpKind::Unknown)
    result.alternative = declared.alternative;
}

OpView &Decomposer::addPart(OpKind kind, ArrayRef<const TensorFacts *> inputs) {
  OpView &part = result.parts.emplace_back(OpView{.op = op.op});
  part.setKind(kind);
  part.inputs.assign(inputs);
  part.outputs = op.outputs;
  part.partAttributes = DictionaryAttr::get(op.op->getContext());
  return part;
}

void Decomposer::set(StringRef name, int64_t value) {
  DictionaryAttr &attributes = result.parts.back().partAttributes;
  attributes = withEntry(attributes, name, Builder(op.op).getI64IntegerAttr(value));
}

void Decomposer::set(StringRef name, StringRef value) {
  DictionaryAttr &attributes = result.parts.back().partAttributes;
  attributes = withEntry(attributes, name, Builder(op.op).getStringAttr(value));
}

const TensorFacts *Decomposer::reshaped(const TensorFacts &tensor, Shape shape) {
  TensorFacts &copy = result.tensors.emplace_front(tensor);
  copy.shape = std::move(shape);
  return &copy;
}

const TensorFacts *Decomposer::constant(Shape values, const std::optional<Shape> &shape) {
  return &result.tensors.emplace_front(
      TensorFacts{.value = op.output().value,
                  .shape = shape.value_or(Shape{std::ssize(values)}),
                  .contents = std::move(values),
                  .element = ElementType::of(Builder(op.op).getI32Type()),
                  .constant = true});
}

const TensorFacts *Decomposer::asShapeOperand(const TensorFacts &operand) {
  Shape values = valuesOf(operand);
  const bool isKnown = operand.constant || !values.empty();
  result.hasRunTimeShape |= !isKnown;
  return isKnown && !operand.absent && operand.element.isInteger() && !op.outputs.empty()
             ? constant(std::move(values), operand.shape)
             : &operand;
}

std::optional<int64_t> Decomposer::declaredSize(int64_t axis, int64_t rank) const {
  Value value = op.output().value;
  for (int step = 0; step < 2; ++step) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (type && type.getRank() == rank && !type.isDynamicDim(axis))
      return type.getDimSize(axis);
    const DecompositionRow *user = value.use_empty() ? nullptr : declarationOf(*value.user_begin());
    if (!user || (user->rule != elementwise && user->rule != perChannel))
      break;
    value = value.user_begin()->getResult(0);
  }
  return std::nullopt;
}

Shape Decomposer::list(StringRef name) const {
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

int64_t Decomposer::number(StringRef name, int64_t fallback) const {
  return elementOr(list(name), 0, fallback);
}

StringRef Decomposer::source(StringRef name) const {
  const Attribute attribute = op.op->getAttr(name);
  auto opaque = dyn_cast_if_present<OpaqueAttr>(attribute);
  return opaque ? opaque.getAttrData() : stringOf(attribute);
}

} // namespace tac::foreign
