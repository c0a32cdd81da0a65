#pragma once

#include "dialect/analysis/model_facts.h"

namespace tac {

constexpr uint32_t defaultTripCount = 10;

/// A block whose ops are placed: one graph of the problem.
struct Site {
  mlir::Block *block = nullptr;
  std::string name;
  /// How often it runs in one inference. Every branch of a conditional counts.
  double runs = 1;
  /// The body of a function that is run from outside.
  bool isEntry = false;
  /// It initializes state once, or belongs to an op that may not run it as a graph.
  bool isHostOnly = false;
  /// It is inside a loop whose trip count is not a constant.
  bool hasAssumedRuns = false;
  /// Without constants, markers, placeholders and the terminator.
  std::vector<mlir::Operation *> ops;
};

/// The primary function's body first. A region's block comes after the block of its op. `tripCount`
/// is for loops whose own count is not a constant.
std::vector<Site> findSites(const ModelFacts &facts, uint32_t tripCount);

} // namespace tac
