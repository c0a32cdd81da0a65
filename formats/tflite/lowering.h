#pragma once

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>

namespace tac::tflite {

/// Legalizes a module for a .tflite file, which has neither calls nor regions. Calls are
/// inlined. `tfl.if` and `tfl.while` become `tf.If` and `tf.While` on functions that are passed
/// all that the regions captured; a `tfl.while` whose regions only call functions stays as it is.
/// Fails at the first op of another dialect that the file cannot hold.
absl::Status lowerForTflite(mlir::ModuleOp module);

} // namespace tac::tflite
