#pragma once

// What a rewrite reads of an op's operands and results.

#include "dialect/op_view.h"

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

/// The data of a literal that is neither sparse nor a variable. Null for any other value.
mlir::ElementsAttr literalData(mlir::Value value);

/// The tensor has scales that only its info holds, so a copy of its type would lose them.
bool hasHiddenScales(mlir::Value value);

/// A literal, or one behind a densify and a dequantize: the constants that delegates see as such.
bool isStoredConstant(mlir::Value value);

/// The values of a small integer literal.
std::optional<Shape> literalIntegers(mlir::Value value);

/// What a literal of f32, i32 or i64 stores. Nothing for one too large to copy.
std::optional<std::vector<double>> literalNumbers(mlir::Value value);

} // namespace tac
