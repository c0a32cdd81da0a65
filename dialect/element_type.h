#pragma once

#include <mlir/IR/Types.h>

#include <cstdint>

namespace tac {

/// How a tensor's elements are stored. For a quantized type, its storage integer.
struct ElementType {
  enum class Kind : std::uint8_t { Other, Float, Signed, Unsigned, Bool, Complex, String, Handle };

  /// `type` is a tensor type or an element type.
  static ElementType of(mlir::Type type);

  bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  bool isFloat() const { return kind == Kind::Float; }

  /// As profiles write it: "f32", "bf16", "i8", "u8", "bool", "c64", "string", "handle", "other".
  llvm::StringRef name = "other";
  Kind kind = Kind::Other;
  /// An estimate for strings, handles and unknown types.
  std::uint16_t bits = 64;
};

bool isElementTypeName(llvm::StringRef name);

/// One of TensorFlow's types, such as `!tf_type.string`.
mlir::Type tensorFlowType(mlir::MLIRContext *context, llvm::StringRef name);

/// "string" for `!tf_type.string`, "variant" for `!tf_type.variant<...>`; empty for other dialects.
llvm::StringRef tensorFlowTypeName(mlir::Type type);

} // namespace tac
