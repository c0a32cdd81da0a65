#pragma once

// Restates one op of another dialect as views of `tfl` ops, with operands laid out as `tfl` has
// them. Nothing is verified first, so each translator takes any operands and attributes.

#include "dialect/foreign/op_table.h"

#include <mlir/IR/BuiltinTypes.h>

namespace tac::foreign {

class Translation {
public:
  Translation(const KnownOp &known, const OpView &op, const ModelFacts &facts);

  /// The table's first type for the op.
  llvm::StringRef type() const { return known.types.front(); }

  /// Adds a part that has the op's results.
  OpView &addPart(llvm::StringRef type, llvm::ArrayRef<const TensorFacts *> inputs);
  /// Gives the last part an attribute.
  void set(llvm::StringRef name, int64_t value);
  void set(llvm::StringRef name, llvm::StringRef value);
  void onlySimilar() { meaning.kind = Meaning::Kind::Similar; }

  const TensorFacts *reshaped(const TensorFacts &tensor, Shape shape);
  /// An i32 constant; a vector unless `shape` is given.
  const TensorFacts *constant(Shape values, const std::optional<Shape> &shape = std::nullopt);
  /// An operand that decides the result's shape: as an i32 constant, as a converter would leave it,
  /// if its values follow from constants and shapes alone.
  const TensorFacts *settled(const TensorFacts &operand);

  /// TensorFlow prints a variable's value without a shape, unless it has been frozen.
  static bool isShapeless(const TensorFacts &tensor) {
    return !tensor.absent && tensor.rank() == 0 &&
           llvm::isa<mlir::UnrankedTensorType>(tensor.value.getType());
  }
  /// The size of an axis of the result, from its type or that of a user such as a bias.
  std::optional<int64_t> declaredSize(int64_t axis, int64_t rank) const;

  /// The integers of an attribute, or of a field of the op's dimension numbers, in whichever way
  /// the dialect or a .tflite file holds them. Each is cut to 32 bits.
  Shape list(llvm::StringRef name) const;
  int64_t number(llvm::StringRef name, int64_t fallback) const;
  /// A string, or the text of an attribute of the op's dialect.
  llvm::StringRef source(llvm::StringRef name) const;

  const KnownOp &known;
  const OpView &op;
  const ModelFacts &facts;
  Meaning meaning;
};

/// `fallback` past the end of `values`.
inline int64_t elementOr(llvm::ArrayRef<int64_t> values, size_t index, int64_t fallback) {
  return index < values.size() ? values[index] : fallback;
}

/// Saturates far below overflow.
int64_t product(int64_t a, int64_t b);

// elementwise.cc
void elementwise(Translation &t);
void logical(Translation &t);
void compare(Translation &t);
void errorFunction(Translation &t);
void perChannel(Translation &t);
void normalize(Translation &t);
void broadcast(Translation &t);

// movement.cc
/// The op has the operands and attributes of its equivalent.
void direct(Translation &t);
void concatenate(Translation &t);
void dimensionSize(Translation &t);
void readVariable(Translation &t);
void gather(Translation &t);
void tensorFlowGather(Translation &t);
void pad(Translation &t);
void slice(Translation &t);
void transpose(Translation &t);

// products.cc
void dot(Translation &t);
void einsum(Translation &t);
void matMul(Translation &t);

// windows.cc
void convolution(Translation &t);
void tensorFlowConvolution(Translation &t);
void reduce(Translation &t);
void reduceWindow(Translation &t);
void tensorFlowPool(Translation &t);

} // namespace tac::foreign
