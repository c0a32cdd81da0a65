#pragma once

// Questions about one op that its declaration and its own structure answer together.

#include "dialect/op_info.h"

#include <mlir/IR/BuiltinOps.h>

#include <string>

namespace tac {

/// The op inside a `tfl.control_node`; for any other op, itself.
mlir::Operation *payloadOf(mlir::Operation *op);

/// Puts `op` in a new `tfl.control_node` that waits for the tokens `after`, and that takes over its
/// uses. The node's last result is its own token.
mlir::Operation *wrapInControlNode(mlir::Operation *op, mlir::ValueRange after);

/// How profiles and users name an op: "conv_2d" for tfl.conv_2d, "custom:CODE" for a custom op,
/// and the full name outside `tfl`.
std::string opType(mlir::Operation *op);

/// The ops of a block without its terminator.
llvm::iterator_range<mlir::Block::iterator> bodyOps(mlir::Block &block);

/// On an op at either end of one of TensorFlow's control edges, once islands are merged. Such ops
/// keep their order, as those with effects do.
constexpr llvm::StringLiteral orderedMark = "tac.ordered";

/// An optional operand that is left out.
inline bool isAbsent(mlir::Value value) { return llvm::isa<mlir::NoneType>(value.getType()); }

/// Carries order between ops, and no data.
bool isToken(mlir::Type type);

/// A constant or a variable: it declares a tensor, and computes nothing.
bool isLiteral(mlir::Operation *op);

/// The op's results depend on its operands alone. False for control flow.
bool isStateless(mlir::Operation *op);

/// Runs regions or functions, whose ops are placed as separate graphs.
bool isControlFlow(mlir::Operation *op);

bool isLoop(mlir::Operation *op);

/// Runs its one region once, and has the results that the region yields.
bool isScope(mlir::Operation *op);

/// An op of another dialect that is costed as `tfl` ops; see foreign/decomposition.h.
bool hasDecomposition(mlir::Operation *op);

/// The name of the composite that LiteRT's converter turns into this builtin. Empty if it has none.
llvm::StringRef compositeNameOf(OpKind builtin);

/// The builtin that an HLO composite becomes. `OpKind::Unknown` if it stays, or is in a .tflite
/// file already.
OpKind builtinOfComposite(mlir::Operation *composite);

/// Visits the operands of `op`, then the outer values that its regions use. May repeat values.
void forEachInput(mlir::Operation *op, llvm::function_ref<void(mlir::Value)> visit);

} // namespace tac
