#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace tac::onnx {

/// Makes one op of each op that lies between DequantizeLinear and QuantizeLinear nodes, which
/// runtimes run as one quantized kernel. The op keeps its name and attributes, has the quantized
/// tensors as operands and results, and holds the nodes in its region. A DequantizeLinear that
/// several ops read is copied into each.
void groupQuantizedOps(mlir::ModuleOp module);

/// ONNX Runtime does not fold it, even if its operands are constant.
bool isDequantize(mlir::Operation *op);

} // namespace tac::onnx
