#pragma once

// The values of constants, to compute new constants from.

#include "dialect/value_inference.h"

#include <mlir/IR/BuiltinAttributes.h>

#include <vector>

namespace tac {

/// A dense array in row-major order. Doubles hold the values of every element type exactly, but
/// for 64-bit integers beyond 2^53, which are never read.
struct Array {
  /// Constants with more elements are left as they are.
  static constexpr int64_t mostElements = 1 << 26;

  static Array filled(llvm::ArrayRef<int64_t> shape, double value);
  /// The operands are broadcast. Nothing if their shapes do not allow it.
  static std::optional<Array> combined(const Array &a, const Array &b,
                                       llvm::function_ref<double(double, double)> combine);
  /// The parts agree in all other dimensions.
  static Array concatenated(llvm::ArrayRef<Array> parts, int64_t axis);

  int64_t rank() const { return std::ssize(shape); }
  bool isAll(double value) const;

  // The arguments of these must be valid for the array.
  Array reshaped(llvm::ArrayRef<int64_t> sizes) const { return {Shape(sizes), values}; }
  Array transposed(llvm::ArrayRef<int64_t> permutation) const;
  Array broadcast(llvm::ArrayRef<int64_t> sizes) const;
  /// Keeps every axis.
  Array sliced(llvm::ArrayRef<Span> spans) const;
  Array gathered(int64_t axis, llvm::ArrayRef<int64_t> indices) const;
  Array mapped(llvm::function_ref<double(double)> map) const;

  Shape shape;
  std::vector<double> values;
};

/// Whether arrays can be read from, and written as, elements of this tensor or element type.
bool holdsNumbers(mlir::Type type);

/// What a literal stores: for a quantized one, its integers.
std::optional<Array> storedArray(mlir::Value literal);

/// The real values of a literal, or of one behind a dequantize.
std::optional<Array> realArray(mlir::Value constant);

/// The real value that all elements of such a constant have. Reads no more than it must.
std::optional<double> uniformValue(mlir::Value constant);

/// The data for a literal of `type`. Floats are rounded. Null if an integer is out of range.
mlir::ElementsAttr encode(const Array &array, mlir::RankedTensorType type);

/// The type of that data.
mlir::RankedTensorType storedTypeOf(mlir::RankedTensorType type);

} // namespace tac
