#pragma once

// Constant data as attributes, and back. Small constants are dense attributes. Large ones are
// resources that point into the mapped file and hold its bytes as they are, 4-bit packing included.

#include "dialect/constant_data.h"

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace tac {

/// Makes attributes for spans of a file that outlives their context.
class ConstantReader {
public:
  /// In bytes. Enough for any list of axes or sizes, which analyses read from dense attributes.
  static constexpr size_t largestDense = 512;

  explicit ConstantReader(mlir::MLIRContext *context) : context(context) {}

  mlir::MLIRContext *getContext() const { return context; }

  /// `type` is static, and not quantized. Fails if `bytes` are too few for it.
  absl::StatusOr<mlir::Attribute> elements(mlir::RankedTensorType type, llvm::StringRef bytes);

  /// Bytes with no type of their own. Never copied.
  mlir::Attribute blob(llvm::StringRef bytes);

private:
  mlir::Attribute resource(mlir::RankedTensorType type, llvm::StringRef bytes);

  mlir::MLIRContext *context;
  llvm::DenseMap<std::pair<const char *, size_t>, mlir::DenseResourceElementsHandle> handles;
};

} // namespace tac
