#pragma once

// What the optimizer did, for a terminal.

#include <llvm/Support/raw_ostream.h>
#include <tac/v1/optimization.pb.h>
#include <tac/v1/plan.pb.h>

namespace tac::report {

/// Each kind of change with its count, and the notes.
void printChanges(const v1::Optimization &optimization, llvm::raw_ostream &out);

/// The gain over the best stock setting, the changes, the predictions before and after, and the ops
/// that need a new export.
void printOptimization(const v1::Optimization &optimization, llvm::raw_ostream &out);

/// A sentence on what `--optimize` would gain over the plan, or for a stock delegate. Nothing if
/// that is little, or the preview is empty.
void printPreview(const v1::Optimization &preview, const v1::Plan &plan, llvm::raw_ostream &out);

} // namespace tac::report
