#pragma once

#include "formats/common/model_format.h"

namespace tac::onnx {

/// Fails, and names an op, unless the module is one graph of ONNX ops.
absl::Status checkWritable(mlir::ModuleOp module);

absl::Status writeModel(mlir::ModuleOp module, const WriteOptions &options,
                        llvm::raw_ostream &stream);

absl::Status writePartition(mlir::ModuleOp module, llvm::ArrayRef<mlir::func::FuncOp> functions,
                            llvm::raw_ostream &stream);

} // namespace tac::onnx
