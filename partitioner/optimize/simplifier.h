#pragma once

// Applies the patterns of patterns.h, and the simplifications that need the whole graph.

#include "partitioner/optimize/edit.h"

#include <llvm/ADT/StringSet.h>

namespace tac::optimizer {

struct SimplifyOptions {
  /// By name.
  const llvm::StringSet<> &skipped;
  /// A pattern that removes work may leave an op in a form that a device has to have repaired.
  bool isRepairedAfterwards = false;
  /// The user has fixed the inputs' shapes, so the results' may follow.
  bool mayChangeResults = false;
};

/// Those that `SimplifyOptions::skipped` may hold.
std::vector<llvm::StringRef> simplificationNames();

/// Simplifies and fuses until nothing changes.
void simplify(Workspace &workspace, const SimplifyOptions &options);

using Pattern = std::function<bool(mlir::Operation *, Edit &)>;

struct NamedPattern {
  llvm::StringRef name;
  Pattern pattern;
  Guard guard = Guard::NoWorse;
};

/// Applies the patterns wherever they fit, also to what they make.
void applyPatterns(Workspace &workspace, llvm::ArrayRef<NamedPattern> patterns);

} // namespace tac::optimizer
