#pragma once

#include "dialect/onnx/tensor.h"

#include <mlir/IR/Builders.h>

namespace tac::onnx {

/// One op as an inference rule sees it. Nothing is verified first, so the accessors take any
/// operands and attributes.
struct Node {
  bool has(size_t index) const { return index < inputs.size() && inputs[index]; }
  /// One of which nothing is known, if it is left out.
  const Tensor &input(size_t index) const;
  /// Rules may also set results that the op lacks.
  Tensor &output(size_t index = 0) { return outputs[index]; }
  size_t resultCount() const { return op->getNumResults(); }
  mlir::Builder types() const { return mlir::Builder(op); }

  double number(llvm::StringRef name, double fallback) const;
  llvm::StringRef word(llvm::StringRef name) const;
  /// Empty if the attribute is missing.
  Numbers numbers(llvm::StringRef name) const;
  /// For a list that is an attribute in older opsets, and an operand in newer ones. Empty if it is
  /// left out; nothing if not even its length is known.
  std::optional<Numbers> numbers(llvm::StringRef name, size_t operand) const;
  /// The element type that an attribute names.
  mlir::Type type(llvm::StringRef name, mlir::Type fallback) const;

  /// For a size that depends on data: the guess where sizes must be whole, and otherwise unknown.
  double dependsOnData(double guess);

  /// As many as any op has, but those with any number of results.
  static constexpr size_t fewestOutputs = 5;

  mlir::Operation *op = nullptr;
  /// Null for one that is left out.
  llvm::SmallVector<const Tensor *> inputs;
  /// Each starts with the element type of the first input.
  llvm::SmallVector<Tensor, fewestOutputs> outputs;
  /// Infers one of the op's regions from its arguments, and returns what it yields.
  llvm::function_ref<llvm::SmallVector<Tensor, 1>(size_t region, llvm::ArrayRef<Tensor>)> run;
  /// The shapes are for one size of the inputs, and not for all.
  bool hasWholeSizes = false;
  bool hasGuessed = false;
};

inline double elementOr(llvm::ArrayRef<double> list, size_t index, double fallback) {
  return index < list.size() ? list[index] : fallback;
}

/// The element type, shape and values of a constant: dense elements, numbers or a list of them.
Tensor tensorOf(mlir::Attribute value);

} // namespace tac::onnx
