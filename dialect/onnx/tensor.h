#pragma once

// What inference knows of a tensor. Sizes and values are doubles, and one that is not known is NaN.
// Arithmetic then passes that on by itself, and nothing can overflow.

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/IR/Types.h>

#include <cmath>
#include <optional>

namespace tac::onnx {

using Numbers = llvm::SmallVector<double, 4>;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

inline bool isKnown(double number) { return !std::isnan(number); }

/// Values are followed in tensors of up to this many elements, and shapes up to this rank.
constexpr size_t mostValues = 64;

double productOf(llvm::ArrayRef<double> numbers);

/// Nothing if either shape is not known.
std::optional<Numbers> broadcast(const std::optional<Numbers> &a, const std::optional<Numbers> &b);

struct Tensor {
  /// 0 if the shape is not known.
  size_t rank() const { return shape ? shape->size() : 0; }
  /// Counted from the front; nothing if there is no such axis.
  std::optional<size_t> axis(double number) const;
  /// A negative axis counts from the end.
  double size(double axis) const;
  double count() const { return shape ? productOf(*shape) : unknown; }

  /// A number for each element; nothing unless they are known to be few.
  std::optional<Numbers> list() const;
  double scalar() const { return values.size() == 1 ? values[0] : unknown; }
  /// The index may have a higher rank, as if the tensor were broadcast.
  double at(llvm::ArrayRef<double> index) const;
  /// Sets each value by its index, if the shape is known and small.
  void compute(llvm::function_ref<double(const Numbers &index)> valueAt);

  /// Null if it is not known.
  mlir::Type element;
  std::optional<Numbers> shape;
  /// In row-major order. Empty if none is known.
  Numbers values;
  /// A sequence of tensors. The other members then say what its items have in common.
  bool isSequence = false;
  /// Its shape or values follow from a size that depends on data.
  bool dynamic = false;
  /// They follow from a size that was guessed.
  bool guessed = false;
};

/// What holds for a value that may be either.
Tensor either(const Tensor &a, const Tensor &b);

} // namespace tac::onnx
