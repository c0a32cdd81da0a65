#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace tac::onnx {

/// The positions of the nodes, each after those that it reads from. ONNX asks for that order, but
/// ONNX Runtime does not, so files without it exist. Nodes that have it keep their positions.
std::vector<size_t> sortedNodes(llvm::ArrayRef<llvm::StringRef> nodes);

} // namespace tac::onnx
