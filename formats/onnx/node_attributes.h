#pragma once

// The attributes of a node, read and written. Graphs are left to the caller.

#include "formats/onnx/kept_fields.h"

namespace tac::onnx {

struct NodeAttribute {
  /// For the op. Null for a graph, and for what stays opaque.
  mlir::Attribute value;
  std::optional<llvm::StringRef> graph;
  /// Of a tensor, also an opaque one.
  mlir::Type tensorType;
  /// What the value does not say.
  mlir::NamedAttrList described;
};

/// An op's other attributes are the project's own, and have a dot.
inline bool isNameOfNodeAttribute(llvm::StringRef name) {
  return !name.empty() && !name.contains('.');
}

/// One that may not be interpreted is kept whole, as bytes.
absl::StatusOr<NodeAttribute> readAttribute(llvm::StringRef message, bool mayInterpret,
                                            ConstantReader &constants);

/// `described` may be null.
absl::StatusOr<Message> writeAttribute(llvm::StringRef name, mlir::Attribute value,
                                       mlir::DictionaryAttr described,
                                       llvm::BumpPtrAllocator &arena);

absl::StatusOr<Message> writeGraphAttribute(Message graph, mlir::DictionaryAttr described,
                                            llvm::BumpPtrAllocator &arena);

} // namespace tac::onnx
