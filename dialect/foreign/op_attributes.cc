#include "dialect/foreign/op_attributes.h"

#include "dialect/attributes.h"
#include "dialect/value_inference.h"
#include "support/status.h"

#include <llvm/ADT/StringExtras.h>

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

/// From "b, 0, 1, f" or "0, 1, i, o".
Layout parseLayout(StringRef source) {
  Layout layout;
  const auto names = llvm::to_vector(llvm::split(source, ','));
  for (const auto [axis, padded] : llvm::enumerate(names)) {
    const StringRef name = padded.trim();
    if (size_t place = 0; llvm::to_integer(name, place, 10) && place < names.size()) {
      layout.spatial.resize(std::max(layout.spatial.size(), place + 1));
      layout.spatial[place] = static_cast<int64_t>(axis);
    } else if (name != "?") {
      (name == "b" || name == "o" ? layout.outer : layout.channels) = static_cast<int64_t>(axis);
    }
  }
  return layout;
}

} // namespace

int64_t product(int64_t a, int64_t b) {
  constexpr double largest = 1LL << 50;
  return static_cast<int64_t>(
      std::clamp(static_cast<double>(a) * static_cast<double>(b), -largest, largest));
}

Shape listAttribute(Operation *op, StringRef name) {
  const Attribute attribute = op->getAttr(name);
  if (isa_and_present<OpaqueAttr>(attribute))
    return numbersInVhlo(sourceAttribute(op, name));
  if (!attribute) {
    const StringRef numbers = sourceAttribute(op, "dot_dimension_numbers");
    return numbersInField(numbers.empty() ? sourceAttribute(op, "dimension_numbers") : numbers,
                          name);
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

int64_t numberAttribute(Operation *op, StringRef name, int64_t fallback) {
  return elementOr(listAttribute(op, name), 0, fallback);
}

StringRef sourceAttribute(Operation *op, StringRef name) {
  const Attribute attribute = op->getAttr(name);
  auto opaque = dyn_cast_if_present<OpaqueAttr>(attribute);
  return opaque ? opaque.getAttrData() : stringOf(attribute);
}

std::array<Layout, 3> convolutionLayouts(Operation *op) {
  StringRef source = sourceAttribute(op, "dimension_numbers");
  if (!source.empty() && !source.contains('=')) {
    std::array<Layout, 3> layouts;
    for (Layout &layout : layouts) {
      source = source.split('[').second;
      layout = parseLayout(source.split(']').first);
    }
    return layouts;
  }
  const auto named = [&](StringRef tensor, StringRef outer, StringRef channels) {
    const auto axis = [&](StringRef role) {
      return numberAttribute(op, text("{0}_{1}_dimension", tensor, role), 0);
    };
    return Layout{axis(outer), axis(channels),
                  listAttribute(op, text("{0}_spatial_dimensions", tensor))};
  };
  return {named("input", "batch", "feature"), named("kernel", "output_feature", "input_feature"),
          named("output", "batch", "feature")};
}

} // namespace tac::foreign
