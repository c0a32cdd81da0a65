#include "dialect/onnx/tensor.h"

#include <numeric>

namespace tac::onnx {

double productOf(llvm::ArrayRef<double> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 1.0, std::multiplies());
}

std::optional<Numbers> broadcast(const std::optional<Numbers> &a, const std::optional<Numbers> &b) {
  if (!a || !b)
    return std::nullopt;
  Numbers shape = a->size() < b->size() ? *b : *a;
  const Numbers &shorter = a->size() < b->size() ? *a : *b;
  for (auto [size, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(shorter)))
    if (size == 1 || (!isKnown(size) && other != 1))
      size = other;
  return shape;
}

std::optional<size_t> Tensor::axis(double number) const {
  const auto axes = static_cast<double>(rank());
  if (!(number >= -axes && number < axes) || number != std::floor(number))
    return std::nullopt;
  return static_cast<size_t>(number < 0 ? number + axes : number);
}

double Tensor::size(double axis) const {
  const std::optional<size_t> index = this->axis(axis);
  return index ? (*shape)[*index] : unknown;
}

std::optional<Numbers> Tensor::list() const {
  if (!values.empty())
    return values;
  return count() >= 0 && count() <= mostValues
             ? std::optional(Numbers(static_cast<size_t>(count()), unknown))
             : std::nullopt;
}

double Tensor::at(llvm::ArrayRef<double> index) const {
  if (values.empty() || index.size() < rank())
    return unknown;
  double position = 0;
  for (const auto [size, step] : llvm::zip(*shape, index.take_back(rank())))
    position = (position * size) + (size == 1 ? 0 : step);
  return position >= 0 && position < static_cast<double>(values.size())
             ? values[static_cast<size_t>(position)]
             : unknown;
}

void Tensor::compute(llvm::function_ref<double(const Numbers &)> valueAt) {
  values.clear();
  if (!(count() <= mostValues))
    return;
  Numbers index(rank(), 0);
  while (static_cast<double>(values.size()) < count()) {
    values.push_back(valueAt(index));
    for (size_t axis = rank(); axis > 0 && ++index[axis - 1] >= (*shape)[axis - 1]; --axis)
      index[axis - 1] = 0;
  }
}

Tensor either(const Tensor &a, const Tensor &b) {
  Tensor common{.element = a.element ? a.element : b.element,
                .isSequence = a.isSequence || b.isSequence,
                .dynamic = a.dynamic || b.dynamic,
                .guessed = a.guessed || b.guessed};
  if (!a.shape || !b.shape || a.rank() != b.rank())
    return common;
  common.shape.emplace();
  for (const auto [first, second] : llvm::zip(*a.shape, *b.shape))
    common.shape->push_back(first == second ? first : unknown);
  return common;
}

} // namespace tac::onnx
