#pragma once

// The data of a constant as model files store it: little-endian, with elements narrower than a
// byte packed, and strings after a table of their offsets.

#include "support/status.h"

#include <llvm/Support/Allocator.h>
#include <mlir/IR/BuiltinAttributes.h>

namespace tac {

/// Of a static shape. A double, because a product of dimensions can overflow any integer.
double elementCount(mlir::ShapedType type);

/// The bytes that a file needs for this many elements of a fixed-size type.
double storedSize(double elements, mlir::Type elementType);

/// A splat costs nothing to state, but a file holds it in full. This bounds what one file repeats.
constexpr uint64_t mostRepeatedBytes = uint64_t{1} << 34;

/// The bytes are `pattern`, repeated until there are `size` of them.
struct ConstantBytes {
  static ConstantBytes of(llvm::StringRef bytes) { return {bytes, bytes.size()}; }

  llvm::StringRef pattern;
  uint64_t size = 0;
};

/// A constant's bytes as a file holds them. Refers to the attribute's own storage where that has
/// the same layout, else to a copy in `arena`.
absl::StatusOr<ConstantBytes> bytesOfConstant(mlir::Attribute value, llvm::BumpPtrAllocator &arena);

} // namespace tac
