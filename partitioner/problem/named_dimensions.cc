#include "partitioner/problem/named_dimensions.h"

#include "dialect/onnx/ir.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

SmallVector<StringRef> namesOfAxes(Value input) {
  return llvm::map_to_vector(elementsOf(entry(tensorInfo(input), onnx::dimensionNames)), stringOf);
}

/// Exporters name a dimension that follows from others by a sum of products, as in "2*rows + 1".
double evaluate(StringRef name, function_ref<double(StringRef)> valueOfSymbol) {
  double sum = 0;
  for (const StringRef term : llvm::split(name, '+')) {
    double product = 1;
    for (const StringRef factor : llvm::split(term, '*')) {
      uint32_t number = 0;
      product *=
          llvm::to_integer(factor.trim(), number, 10) ? number : valueOfSymbol(factor.trim());
    }
    sum += product;
  }
  return sum;
}

} // namespace

NamedDimensions::NamedDimensions(func::FuncOp function) : function(function) {
  for (const Value input : function.getArguments())
    for (const StringRef name : namesOfAxes(input)) {
      sizes.try_emplace(name);
      evaluate(name, [&](StringRef symbol) { return sizes.try_emplace(symbol).second; });
    }
  sizes.erase("");
}

std::vector<StringRef> NamedDimensions::names() const {
  const auto keys = llvm::make_first_range(sizes);
  return {keys.begin(), keys.end()};
}

bool NamedDimensions::set(StringRef name, int64_t size) {
  const auto found = sizes.find(name);
  if (found != sizes.end())
    found->second = size;
  return found != sizes.end();
}

std::optional<int64_t> NamedDimensions::sizeOf(StringRef name) const {
  const auto given = [&](StringRef symbol) {
    const auto found = sizes.find(symbol);
    return found == sizes.end() ? std::nullopt : found->second;
  };
  if (given(name) || name.find_first_of("+*") == StringRef::npos)
    return given(name);
  // An open size is priced as 1, and what follows from it must fit.
  const double size = evaluate(name, [&](StringRef symbol) { return given(symbol).value_or(1); });
  return static_cast<int64_t>(std::min<double>(size, INT32_MAX));
}

void NamedDimensions::complete(InputShapes &shapes) {
  for (const Value input : function.getArguments())
    for (const auto [name, size] : llvm::zip(namesOfAxes(input), shapes.lookup(input)))
      if (const auto found = sizes.find(name); found != sizes.end() && !found->second)
        found->second = size;
  for (const Value input : function.getArguments()) {
    auto type = dyn_cast<RankedTensorType>(input.getType());
    if (!type || shapes.contains(input))
      continue;
    Shape shape(type.getShape());
    for (auto [size, name] : llvm::zip(shape, namesOfAxes(input)))
      if (ShapedType::isDynamic(size))
        size = sizeOf(name).value_or(size);
    if (!llvm::equal(shape, type.getShape()))
      shapes[input] = shape;
  }
}

std::vector<StringRef> openDimensions(func::FuncOp function, const InputShapes &given) {
  llvm::SetVector<StringRef, std::vector<StringRef>> open;
  for (const Value input : function.getArguments()) {
    auto type = dyn_cast<RankedTensorType>(input.getType());
    const Shape shape = given.lookup_or(input, type ? Shape(type.getShape()) : Shape());
    for (const auto [name, size] : llvm::zip(namesOfAxes(input), shape))
      if (!name.empty() && ShapedType::isDynamic(size))
        open.insert(name);
  }
  return open.takeVector();
}

} // namespace tac
