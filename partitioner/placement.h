#pragma once

#include "partitioner/passes/piece.h"
#include "partitioner/problem/extraction.h"
#include "partitioner/problem/restrictions.h"
#include "partitioner/problem/state_groups.h"

#include <tac/v1/job.pb.h>
#include <tac/v1/problem.pb.h>

namespace tac {

/// What the forms to be written ask of a plan, and how to stop the search.
struct PlacementNeeds {
  /// Ops that share state stay together, and control flow keeps its bodies on the host.
  bool split = false;
  /// Ops that cannot go inside a composite stay on the host.
  bool composites = false;
  std::function<bool()> isCancelled;
};

/// A verified plan for a module, tied to its ops. Finding it does not change the module.
class Placement {
public:
  static absl::StatusOr<std::unique_ptr<Placement>>
  find(mlir::ModuleOp module, const v1::PartitionOptions &options, const PlacementNeeds &needs);

  const ModelFacts &facts() const { return *modelFacts; }
  llvm::ArrayRef<Site> sites() const { return allSites; }
  llvm::ArrayRef<Target> targets() const { return allTargets; }
  /// One for each partition of each graph of the plan, in that order.
  llvm::ArrayRef<Piece> pieces() const { return allPieces; }
  const v1::Plan &plan() const { return planMessage; }

  /// The problem that the plan solves.
  v1::Problem problemMessage() const;

  /// How near a stock delegate comes to the plan, once the ops are in its order.
  v1::DelegateAdvice delegateAdvice() const;

private:
  Placement() = default;

  absl::Status extract(mlir::ModuleOp module, const v1::PartitionOptions &options);
  void addNeeds(const PlacementNeeds &needs, std::vector<Restriction> &restrictions);
  absl::Status solve(const v1::PartitionOptions &options, const PlacementNeeds &needs);
  void splitHostRunsByType();
  void makePieces(mlir::ModuleOp module);
  /// The site's ops that an op of the solved problem stands for.
  llvm::SmallVector<int, 1> membersOf(size_t graph, int op) const;
  llvm::StringRef typeOf(size_t graph, int op) const;
  const search::Problem &solved() const { return restricted ? *restricted : unrestricted; }

  v1::Profile ownProfile;
  /// A built-in profile, or `ownProfile`.
  const v1::Profile *profile = nullptr;
  std::vector<Target> allTargets;
  std::unique_ptr<ModelFacts> modelFacts;
  std::vector<Site> allSites;
  std::vector<std::string> assumptions;
  search::Problem unrestricted;
  std::optional<search::Problem> restricted;
  /// By graph; empty unless ops that share state were merged.
  std::vector<Units> units;
  search::Solution solution;
  std::vector<Piece> allPieces;
  v1::Plan planMessage;
};

/// Solves a problem that comes without a model, and verifies the plan.
absl::StatusOr<v1::Plan> solveProblem(const v1::Problem &message,
                                      const v1::PartitionOptions &options);

} // namespace tac
