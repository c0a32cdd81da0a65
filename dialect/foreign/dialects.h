#pragma once

// StableHLO's and TensorFlow's dialects, with no class for any op, type or attribute. Short syntax
// is read into generic ops. Those are printed in generic form, except for constants and
// TensorFlow's graphs.

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/DialectRegistry.h>

namespace tac::foreign {

void registerDialects(mlir::DialectRegistry &registry);

/// The op's attributes together with its properties.
mlir::NamedAttrList allAttributes(mlir::Operation *op);

/// Makes the properties of unregistered ops plain attributes. In bytecode, a tool that knows an op
/// expects its properties in an encoding of its own, but takes its attributes.
void moveProperties(mlir::ModuleOp module);

/// What MLIR cannot check for ops that it does not know: the regions that are placed end in a
/// terminator, and define each value before they use it.
absl::Status checkRegions(mlir::ModuleOp module);

} // namespace tac::foreign
