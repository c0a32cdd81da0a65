#pragma once

// Restates one op of another dialect as views of `tfl` ops, with operands laid out as `tfl` has
// them. Nothing is verified first, so each rule takes any operands and attributes.

#include "dialect/foreign/decomposition.h"
#include "dialect/foreign/op_attributes.h"

#include <mlir/IR/BuiltinTypes.h>

namespace tac::foreign {

class Decomposer;

/// What foreign_ops.td says about an op's decomposition.
struct DecompositionRow {
  OpKind kind;
  void (*rule)(Decomposer &);
  FixedList<OpKind, 8> parts;
  /// `OpKind::Unknown` if there is none.
  OpKind alternative;
  bool isOnlySimilar;
};

/// Null unless the op has a decomposition.
const DecompositionRow *declarationOf(mlir::Operation *op);

class Decomposer {
public:
  Decomposer(const DecompositionRow &declared, const OpView &op, const ModuleContext &context);

  /// The first of the op's declared parts.
  OpKind kind() const { return declared.parts.front(); }
  bool isTensorFlow() const { return op.op->getName().getDialectNamespace() == "tf"; }

  /// Adds a part that has the op's results.
  OpView &addPart(OpKind kind, llvm::ArrayRef<const TensorFacts *> inputs);
  /// Gives the last part an attribute.
  void set(llvm::StringRef name, int64_t value);
  void set(llvm::StringRef name, llvm::StringRef value);
  void onlySimilar() { result.kind = Decomposition::Kind::Similar; }

  const TensorFacts *reshaped(const TensorFacts &tensor, Shape shape);
  /// An i32 constant; a vector unless `shape` is given.
  const TensorFacts *constant(Shape values, const std::optional<Shape> &shape = std::nullopt);
  /// An operand that decides the result's shape: as an i32 constant, as a converter would leave it,
  /// if its values follow from constants and shapes alone.
  const TensorFacts *asShapeOperand(const TensorFacts &operand);

  /// TensorFlow prints a variable's value without a shape, unless it has been frozen.
  static bool isShapeless(const TensorFacts &tensor) {
    return !tensor.absent && tensor.rank() == 0 &&
           llvm::isa<mlir::UnrankedTensorType>(tensor.value.getType());
  }
  /// The size of an axis of the result, from its type or that of a user such as a bias.
  std::optional<int64_t> declaredSize(int64_t axis, int64_t rank) const;

  Shape list(llvm::StringRef name) const { return listAttribute(op.op, name); }
  int64_t number(llvm::StringRef name, int64_t fallback) const {
    return numberAttribute(op.op, name, fallback);
  }
  llvm::StringRef source(llvm::StringRef name) const { return sourceAttribute(op.op, name); }

  const DecompositionRow &declared;
  const OpView &op;
  const ModuleContext &context;
  Decomposition result;
};

// elementwise.cc
void elementwise(Decomposer &d);
void logical(Decomposer &d);
void compare(Decomposer &d);
void errorFunction(Decomposer &d);
void perChannel(Decomposer &d);
void normalize(Decomposer &d);
void broadcast(Decomposer &d);

// movement.cc
/// The op has the operands and attributes of its equivalent.
void direct(Decomposer &d);
void concatenate(Decomposer &d);
void dimensionSize(Decomposer &d);
void readVariable(Decomposer &d);
void gather(Decomposer &d);
void tensorFlowGather(Decomposer &d);
void pad(Decomposer &d);
void slice(Decomposer &d);
void transpose(Decomposer &d);

// products.cc
void dot(Decomposer &d);
void einsum(Decomposer &d);
void matMul(Decomposer &d);
void onnxEinsum(Decomposer &d);
void onnxMatMul(Decomposer &d);

// windows.cc
void convolution(Decomposer &d);
void tensorFlowConvolution(Decomposer &d);
void reduce(Decomposer &d);
void reduceWindow(Decomposer &d);
void tensorFlowPool(Decomposer &d);
void onnxConvolution(Decomposer &d);
void onnxPool(Decomposer &d);

// onnx_layers.cc
void onnxAttention(Decomposer &d);
void onnxProjectedAttention(Decomposer &d);
void onnxNormalize(Decomposer &d);
void onnxRecurrent(Decomposer &d);
void onnxPackedMatMul(Decomposer &d);
void onnxResize(Decomposer &d);
void onnxPower(Decomposer &d);

/// Applies a rule to some of the operands, such as those that are not scales or zero points.
template <void (*Rule)(Decomposer &), size_t... Operands>
void onOperands(Decomposer &d) {
  OpView op = d.op;
  op.inputs = {&d.op.input(Operands)...};
  Decomposer inner(d.declared, op, d.context);
  Rule(inner);
  d.result = std::move(inner.result);
}

} // namespace tac::foreign
