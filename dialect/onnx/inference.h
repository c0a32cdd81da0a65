#pragma once

// Infers the element types and shapes of an ONNX graph, and the values that it computes from
// shapes.

#include "dialect/onnx/tensor.h"
#include "dialect/op_view.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tac::onnx {

/// Completes the types of a function that has just been read, whose values have the types that the
/// file declares, if any. A size stays open unless it is the same for all inputs.
void inferTypes(mlir::func::FuncOp function);

using Tensors = llvm::DenseMap<mlir::Value, Tensor>;

/// Adds the function's tensors to `tensors`, each with a whole shape. `given` has the shapes that a
/// user chose. Any other open size of an input is 1, and one that depends on data is guessed.
void inferSizes(mlir::func::FuncOp function, const llvm::DenseMap<mlir::Value, Shape> &given,
                Tensors &tensors);

} // namespace tac::onnx
