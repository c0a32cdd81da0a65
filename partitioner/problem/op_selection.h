#pragma once

// How users name ops: by type, by the name of a result, or by number.

#include "partitioner/problem/graph_regions.h"
#include "support/status.h"

#include <llvm/ADT/StringMap.h>
#include <tac/v1/constraints.pb.h>

namespace re2 {
class RE2;
} // namespace re2

namespace tac {

/// An op of a region.
struct OpAddress {
  size_t graph;
  size_t op;
  bool operator==(const OpAddress &) const = default;
};

/// Finds the ops of many rules at once, so that the time follows the rules plus the ops.
class OpSelector {
public:
  /// All arguments must outlive this.
  OpSelector(llvm::ArrayRef<const v1::Constraints::OpRule *> rules,
             llvm::ArrayRef<GraphRegion> regions);

  /// The ops that one of the rules selects, whatever its device. Selecting none is an error.
  absl::StatusOr<std::vector<OpAddress>> select(const v1::Constraints::OpRule &rule) const;

private:
  absl::Status check(const v1::Constraints::OpRule &rule) const;
  /// In order. It has at least the ops that the rule selects.
  std::vector<OpAddress> candidatesFor(const v1::Constraints::OpRule &rule) const;
  bool coversGraph(const v1::Constraints::OpRule &rule, size_t graph) const;

  llvm::ArrayRef<GraphRegion> regions;
  /// By pattern, the ops with a result whose name matches.
  llvm::StringMap<std::vector<OpAddress>> named;
};

/// `didYouMean`, among the types and names of the regions' ops.
std::string suggestionFor(llvm::StringRef typed, llvm::ArrayRef<GraphRegion> regions);

/// The pattern is found somewhere in the name.
bool matches(llvm::StringRef name, const re2::RE2 &pattern);

} // namespace tac
