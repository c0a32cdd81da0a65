#pragma once

// Builds common `tfl` ops on static shapes. One that would do nothing is left out, and one that
// only moves the elements of a constant yields a constant.

#include "partitioner/rewrites/replacement.h"

namespace tac::build {

mlir::Value transpose(Replacement &make, mlir::Value input, llvm::ArrayRef<int64_t> permutation);
mlir::Value slice(Replacement &make, mlir::Value input, llvm::ArrayRef<int64_t> begin,
                  llvm::ArrayRef<int64_t> sizes);
/// `size` positions of one axis, and all of the others.
mlir::Value sliceAlong(Replacement &make, mlir::Value input, int64_t axis, int64_t start,
                       int64_t size);
/// The longest axis for which a rewrite lists indices.
constexpr int64_t mostIndices = 1 << 16;
mlir::Value gather(Replacement &make, mlir::Value input, int64_t axis,
                   llvm::ArrayRef<int64_t> indices);
/// Broadcasts with a reshape and a tile.
mlir::Value tile(Replacement &make, mlir::Value input, llvm::ArrayRef<int64_t> shape);
/// With zeros. `margins` has the sizes before and after each axis.
mlir::Value pad(Replacement &make, mlir::Value input, llvm::ArrayRef<int64_t> margins);
mlir::Value concatenate(Replacement &make, llvm::ArrayRef<mlir::Value> parts, int64_t axis);

mlir::Value unary(Replacement &make, OpKind kind, mlir::Value input);
/// The result has the element type of `a`.
mlir::Value binary(Replacement &make, OpKind kind, mlir::Value a, mlir::Value b,
                   llvm::StringRef activation = "NONE");
/// Keeps the axes.
mlir::Value reduce(Replacement &make, OpKind kind, mlir::Value input, llvm::ArrayRef<int64_t> axes);
mlir::Value quantize(Replacement &make, mlir::Value input, mlir::Type element);
mlir::Value cast(Replacement &make, mlir::Value input, mlir::Type element);
/// With a stride of 1 and no padding. `bias` may be absent.
mlir::Value convolution(Replacement &make, mlir::Value input, mlir::Value filter, mlir::Value bias,
                        llvm::StringRef activation);

} // namespace tac::build
