#pragma once

// Constant tensors and the types of values, read and written.

#include "formats/onnx/kept_fields.h"

namespace tac::onnx {

struct ConstantTensor {
  mlir::Type type;
  /// Null if the data is in another file, or in a form that stays among the kept fields.
  mlir::Attribute value;
  /// With a value, what else the tensor says.
  mlir::NamedAttrList described;
};

/// With `isNamedElsewhere`, the name is not kept.
absl::StatusOr<ConstantTensor> readTensor(llvm::StringRef message, bool isNamedElsewhere,
                                          ConstantReader &constants);

/// It has no value.
absl::StatusOr<ConstantTensor> readSparseTensor(llvm::StringRef sparse, mlir::MLIRContext *context);

absl::StatusOr<Message> writeTensor(mlir::Attribute value, mlir::DictionaryAttr described,
                                    llvm::BumpPtrAllocator &arena);

struct DeclaredType {
  mlir::Type type;
  /// For each axis its symbolic name, or an empty string.
  llvm::SmallVector<llvm::StringRef, 4> dimensionNames;
};

/// `valueInfo` may be empty, and then nothing is known of the type.
DeclaredType readType(llvm::StringRef valueInfo, mlir::MLIRContext *context);

/// Each open dimension gets a name of its own, by which a session can fix its size.
Message writeValueInfo(llvm::StringRef name, mlir::Type type, llvm::BumpPtrAllocator &arena);

} // namespace tac::onnx
