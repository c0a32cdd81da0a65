#pragma once

#include <mlir/IR/Operation.h>
#include <tac/v1/profile.pb.h>

namespace tac {

/// Such as "pack_to_concatenation".
std::string rewriteName(v1::Rewrite rewrite);
/// In any letter case.
std::optional<v1::Rewrite> rewriteNamed(llvm::StringRef name);

/// Integer results stay exact, and float results to rounding.
bool isExact(v1::Rewrite rewrite);

/// The rewrites of a device that may apply to the op, in the profile's order.
llvm::SmallVector<v1::Rewrite> candidatesFor(mlir::Operation *op, const v1::Device &device);
llvm::SmallVector<v1::Rewrite> candidatesFor(mlir::Operation *op, llvm::ArrayRef<int> rewrites);

/// The op is not in a control node, and its tensors are not empty and are fully described by their
/// types, but for the blockwise weights of a fully connected op.
bool isRewritable(mlir::Operation *op);

/// Replaces `op`, and returns the new ops without constants. If the rewrite does not apply, returns
/// none and changes nothing.
std::vector<mlir::Operation *> rewrite(mlir::Operation *op, v1::Rewrite rewrite);

/// Applies the device's rewrites wherever they fit, whatever they cost, and to what they make.
/// Returns the ops that now stand for `op`.
std::vector<mlir::Operation *> rewriteFully(mlir::Operation *op, const v1::Device &device);

} // namespace tac
