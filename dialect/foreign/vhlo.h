#pragma once

// VHLO, the versioned form of StableHLO, has functions, types and attributes of its own.

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>

namespace tac::foreign {

/// `tensor<4xf32>` for `!vhlo.tensor_v1<4x!vhlo.f32_v1>`. Any other type is returned as it is.
mlir::Type builtinTypeFor(mlir::Type type);

/// The strings in a VHLO attribute, which is how it names functions. The attribute may be null.
llvm::SmallVector<std::string, 1> vhloStrings(mlir::Attribute attribute);

/// Makes VHLO's functions and their calls those of `func`, and notes in the module that it did.
absl::Status raiseVhloFunctions(mlir::ModuleOp module);

/// A copy with VHLO's functions again, to be written. Null if the module never had any.
mlir::OwningOpRef<mlir::ModuleOp> withVhloFunctions(mlir::ModuleOp module);

} // namespace tac::foreign
