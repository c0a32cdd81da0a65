#pragma once

#include "dialect/analysis/model_facts.h"

namespace tac {

constexpr uint32_t defaultTripCount = 10;

/// A region whose ops are placed, such as the body of a function or of a loop. It becomes one graph
/// of the problem. A region with several blocks becomes one for each.
struct GraphRegion {
  mlir::Block *block = nullptr;
  std::string name;
  /// How often it runs in one inference. Every branch of a conditional counts.
  double runs = 1;
  /// The body of a function that is run from outside.
  bool isEntry = false;
  /// It only initializes state, or it is the body of an op that is not known to be control flow.
  bool isHostOnly = false;
  /// It is inside a loop whose trip count is not a constant.
  bool hasAssumedRuns = false;
  /// Without constants, markers, placeholders and the terminator.
  std::vector<mlir::Operation *> ops;
};

/// How often entry functions run. One that is not listed runs once.
using EntryRuns = llvm::DenseMap<mlir::Operation *, double>;

/// The primary function's body first. A region's block comes after the block of its op. `tripCount`
/// is for loops whose own count is not a constant.
std::vector<GraphRegion> findGraphRegions(const ModelFacts &facts, uint32_t tripCount,
                                          const EntryRuns &entryRuns = EntryRuns());

} // namespace tac
