#pragma once

// What a rewrite reads of an op's operands and results.

#include "dialect/value_inference.h"

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>

namespace tac {

/// The highest rank that mobile accelerators commonly take.
constexpr int64_t commonRank = 4;

/// The shape of a ranked tensor, in which a dimension may be dynamic.
llvm::ArrayRef<int64_t> shapeOf(mlir::Value value);
mlir::RankedTensorType withShape(mlir::Value value, llvm::ArrayRef<int64_t> shape);
int64_t rankOf(mlir::Value value);
bool isStatic(mlir::Value value);
bool isFloat32(mlir::Value value);
bool isQuantized(mlir::Value value);
/// Quantized to 8 or 16 bits.
bool isNarrow(mlir::Value value);
int64_t elementCount(mlir::Value value);

/// Every operand that is present, and every result, has a static shape.
bool isAllStatic(mlir::Operation *op);
/// Every operand that is present, and the first result, is f32.
bool isAllFloat(mlir::Operation *op);

/// `values` with `filler` in front, up to `length`.
Shape padded(llvm::ArrayRef<int64_t> values, int64_t filler = 1, int64_t length = commonRank);
/// Element i is `values[permutation[i]]`.
Shape permuted(llvm::ArrayRef<int64_t> values, llvm::ArrayRef<int64_t> permutation);
Shape inversePermutation(llvm::ArrayRef<int64_t> permutation);
/// Whether a tensor of shape `from` broadcasts to `to`.
bool broadcastsTo(llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> to);

/// An integer or boolean attribute; 0 if it is missing.
int64_t integerAttribute(mlir::Operation *op, llvm::StringRef name);

constexpr llvm::StringLiteral activationAttribute = "fused_activation_function";
/// "NONE" if the op has no fused activation.
llvm::StringRef activationOf(mlir::Operation *op);

/// The op that does what a fused activation does; `OpKind::Unknown` for "NONE". Nothing for those
/// that LiteRT's kernels do not all apply.
std::optional<OpKind> activationOpFor(llvm::StringRef activation);

/// The op reduces the axes in its second operand, and has `keep_dims`.
bool isReduction(OpKind kind);

/// The values of a literal as axes of a tensor of this rank, counted from the front.
std::optional<Shape> literalAxes(mlir::Value value, int64_t rank);
/// The same, if they are a permutation.
std::optional<Shape> literalPermutation(mlir::Value value, int64_t rank);

/// What a slice, a strided slice or a reverse takes along each axis of a static input. Nothing
/// unless literals decide that, and it is within the input and as large as the result.
std::optional<llvm::SmallVector<Span, 4>> literalSpans(mlir::Operation *op);

/// The data of a literal that is neither sparse nor a variable. Null for any other value.
mlir::ElementsAttr literalData(mlir::Value value);

/// The size of that data; 0 for a splat, and for any other value.
double literalBytes(mlir::Value value);

/// The tensor has scales that only its info holds, so a copy of its type would lose them.
bool hasHiddenScales(mlir::Value value);

/// A literal, or one behind a densify and a dequantize: the constants that delegates see as such.
bool isStoredConstant(mlir::Value value);

/// The values have one type of element, scale included, and SLICE and CONCATENATION copy it.
bool areCopyable(mlir::ValueRange values, mlir::Value like);

bool isConstantScalar(mlir::Value value);

/// Every operand of the static op broadcasts to its result. A `select` may instead line its
/// condition up with the first axis.
bool broadcastsLikeNumpy(mlir::Operation *op);

/// The values of a small integer literal.
std::optional<Shape> literalIntegers(mlir::Value value);

} // namespace tac
