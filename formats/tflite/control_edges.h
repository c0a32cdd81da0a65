#pragma once

// The metadata that orders operators: varints giving a version, then for each subgraph a list of
// pairs of operator indices.

#include "support/status.h"

#include <vector>

namespace tac::tflite {

constexpr llvm::StringLiteral controlEdgesKey = "model_control_dependencies";

/// Operator `from` runs before operator `to`.
struct ControlEdge {
  int32_t from;
  int32_t to;
  auto operator<=>(const ControlEdge &) const = default;
};

/// One list for each subgraph.
using ControlEdges = std::vector<std::vector<ControlEdge>>;

absl::StatusOr<ControlEdges> decodeControlEdges(llvm::StringRef bytes);
std::string encodeControlEdges(const ControlEdges &edges);

} // namespace tac::tflite
