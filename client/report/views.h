#pragma once

// The views of an explanation. Names from the model stay text in each.

#include <llvm/Support/raw_ostream.h>
#include <tac/v1/explanation.pb.h>

namespace tac::report {

/// Each op with its cost on each device, and why it is not there.
void printOps(const v1::Explanation &explanation, llvm::raw_ostream &out);

/// What stays on the host, what to fix, whether the plan holds, and what may overflow.
void printFindings(const v1::Explanation &explanation, llvm::raw_ostream &out);

/// One page that loads nothing else.
void writeHtml(const v1::Explanation &explanation, llvm::raw_ostream &out);

/// The ops in their partitions; only the partitions of a graph that is too large to lay out.
void writeGraphviz(const v1::Explanation &explanation, llvm::raw_ostream &out);

/// Model Explorer's custom node data, for the file that was read.
void writeOverlay(const v1::Explanation &explanation, llvm::raw_ostream &out);

} // namespace tac::report
