#pragma once

// StableHLO's and TensorFlow's dialects, with no class for any op, type or attribute. Short forms
// are read into generic ops, which are printed as such but for constants and TensorFlow's graphs.

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/DialectRegistry.h>

namespace tac::foreign {

void registerDialects(mlir::DialectRegistry &registry);

/// Ends the error for an op that cannot be read.
constexpr llvm::StringLiteral genericFormAdvice =
    "if it is valid, print the module in generic form, with --mlir-print-op-generic or, in Python, "
    "module.operation.get_asm(print_generic_op_form=True)";

/// One name for an op of any HLO dialect: "hlo.add" for stablehlo.add, mhlo.add and vhlo.add_v1.
/// Other names are unchanged.
std::string commonName(llvm::StringRef name);
std::string commonName(mlir::Operation *op);

/// The op's attributes together with its properties.
mlir::NamedAttrList allAttributes(mlir::Operation *op);

/// Makes the properties of unregistered ops plain attributes. In bytecode, a tool that knows an op
/// expects its properties in an encoding of its own, but takes its attributes.
void moveProperties(mlir::ModuleOp module);

/// What MLIR cannot check for ops that it does not know: the regions that are placed end in a
/// terminator, and define each value before they use it.
absl::Status checkRegions(mlir::ModuleOp module);

} // namespace tac::foreign
