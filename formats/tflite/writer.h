#pragma once

#include "formats/common/model_format.h"

namespace tac::tflite {

/// Takes a module after `lowerForTflite`. Weights are streamed, never copied. Nothing is written if
/// an op, type or attribute does not fit the format.
absl::Status writeModel(mlir::ModuleOp module, const WriteOptions &options,
                        llvm::raw_ostream &stream);

/// The same for some functions alone. Leaves out what describes the whole model: the appended zip,
/// and what nothing uses.
absl::Status writePartition(mlir::ModuleOp module, llvm::ArrayRef<mlir::func::FuncOp> functions,
                            llvm::raw_ostream &stream);

} // namespace tac::tflite
