#pragma once

// How users name ops: by type, by the name of a result, or by number.

#include "partitioner/problem/graph_regions.h"
#include "support/status.h"

#include <tac/v1/constraints.pb.h>

namespace re2 {
class RE2;
} // namespace re2

namespace tac {

/// An op of a region.
struct OpAddress {
  size_t graph;
  size_t op;
};

/// The ops that a rule selects, whatever its device. Selecting none is an error.
absl::StatusOr<std::vector<OpAddress>> selectOps(const v1::Constraints::OpRule &rule,
                                                 llvm::ArrayRef<GraphRegion> regions);

/// `didYouMean`, among the types and names of the regions' ops.
std::string suggestionFor(llvm::StringRef typed, llvm::ArrayRef<GraphRegion> regions);

/// The pattern is found somewhere in the name.
bool matches(llvm::StringRef name, const re2::RE2 &pattern);

} // namespace tac
