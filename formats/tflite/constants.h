#pragma once

// Constant data as attributes, and back. Small constants are dense attributes. Large ones are
// resources that point into the mapped file and hold its bytes as they are, 4-bit packing included.

#include "support/status.h"

#include <llvm/Support/Allocator.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace tac::tflite {

/// The bytes that a file needs for this many elements of a fixed-size type.
double storedSize(double elements, mlir::Type elementType);

/// Makes attributes for spans of a file that outlives their context.
class ConstantReader {
public:
  explicit ConstantReader(mlir::MLIRContext *context) : context(context) {}

  /// `type` is static, and not quantized. Fails if `bytes` are too few for it.
  absl::StatusOr<mlir::Attribute> elements(mlir::RankedTensorType type, llvm::StringRef bytes);

  /// Bytes with no type of their own. Never copied.
  mlir::Attribute blob(llvm::StringRef bytes);

private:
  mlir::Attribute resource(mlir::RankedTensorType type, llvm::StringRef bytes);

  mlir::MLIRContext *context;
  llvm::DenseMap<std::pair<const char *, size_t>, mlir::DenseResourceElementsHandle> handles;
};

/// A splat costs nothing to state, but a file holds it in full. This bounds what one file repeats.
constexpr uint64_t mostRepeatedBytes = uint64_t{1} << 34;

/// Bytes to write: `pattern`, repeated until there are `size` of them.
struct Payload {
  static Payload of(llvm::StringRef bytes) { return {bytes, bytes.size()}; }

  llvm::StringRef pattern;
  uint64_t size = 0;
};

/// A constant's bytes as a file holds them. Refers to the attribute's own storage where that has
/// the same layout, else to a copy in `arena`.
absl::StatusOr<Payload> payloadFor(mlir::Attribute value, llvm::BumpPtrAllocator &arena);

} // namespace tac::tflite
