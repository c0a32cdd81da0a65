#pragma once

// VHLO's types and attributes are kept as opaque text. These functions read that text.

#include <mlir/IR/BuiltinAttributes.h>

#include <string>

namespace tac {

/// `tensor<4xf32>` for `!vhlo.tensor_v1<4x!vhlo.f32_v1>`. Any other type is returned as it is.
mlir::Type builtinTypeFor(mlir::Type type);

/// The strings in a VHLO attribute, which is how it names functions. The attribute may be null.
llvm::SmallVector<std::string, 1> vhloStrings(mlir::Attribute attribute);

} // namespace tac
