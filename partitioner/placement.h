#pragma once

#include "partitioner/passes/piece.h"
#include "partitioner/problem/assumptions.h"
#include "partitioner/problem/extraction.h"
#include "partitioner/problem/restrictions.h"
#include "partitioner/problem/state_groups.h"
#include "partitioner/rewrites/forms.h"
#include "partitioner/search/baselines.h"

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
  const InputShapes &inputShapes() const { return givenShapes; }
  uint32_t tripCount() const { return trips; }

  /// The rewrites by which a device can run op `op` of a site, such as "split_to_slices,
  /// slice_to_rank_4". Empty if it runs the op as it is, or not at all.
  std::string rewriteOf(size_t graph, int op, int device) const;

  /// The problem that the plan solves.
  v1::Problem problemMessage() const;

  /// How near a stock delegate comes to the plan, once the ops are in its order. If the plan has
  /// rewrites, ask the `Workpiece`.
  v1::DelegateAdvice delegateAdvice() const;

  const v1::Profile &chip() const { return *profile; }
  /// The model's prices, before any restriction.
  const search::Problem &priced() const { return unrestricted; }
  /// What `priced` would be on these targets, which stand for the same devices.
  search::Problem pricedOn(llvm::ArrayRef<Target> others) const;
  /// Applied in this order, they turn `priced` into `solved`.
  llvm::ArrayRef<Restriction> restrictions() const { return allRestrictions; }
  const search::Problem &solved() const { return restricted ? *restricted : unrestricted; }
  const search::SolveOptions &searchOptions() const { return solveOptions; }
  const search::Solution &found() const { return solution; }
  /// The site's ops that an op of the solved problem stands for.
  llvm::SmallVector<int, 1> membersOf(size_t graph, int op) const;

private:
  Placement() = default;

  absl::Status extract(mlir::ModuleOp module, const v1::PartitionOptions &options);
  void addNeeds(const PlacementNeeds &needs, std::vector<Restriction> &restrictions);
  absl::Status solve(const v1::PartitionOptions &options, const PlacementNeeds &needs);
  void splitHostRunsByType();
  void makePieces(mlir::ModuleOp module);
  void addToPiece(size_t graph, int op, int device, Piece &piece);
  const Form *formOf(size_t graph, int op, int device) const;
  llvm::StringRef typeOf(size_t graph, int op) const;

  v1::Profile ownProfile;
  /// A built-in profile, or `ownProfile`.
  const v1::Profile *profile = nullptr;
  std::vector<Target> allTargets;
  std::unique_ptr<ModelFacts> modelFacts;
  InputShapes givenShapes;
  uint32_t trips = defaultTripCount;
  /// Null if rewrites are off.
  std::unique_ptr<FormFinder> forms;
  std::vector<Site> allSites;
  std::vector<std::string> assumptions;
  search::Problem unrestricted;
  std::vector<Restriction> allRestrictions;
  std::optional<search::Problem> restricted;
  /// By graph; empty unless ops that share state were merged.
  std::vector<Units> units;
  search::SolveOptions solveOptions;
  search::Solution solution;
  std::vector<Piece> allPieces;
  v1::Plan planMessage;
};

/// The stock delegate that comes nearest to `planned`, on a problem without constraints.
v1::DelegateAdvice adviseDelegate(const search::Problem &problem, const search::Schedules &planned,
                                  llvm::ArrayRef<Target> targets);

/// Solves a problem that comes without a model, and verifies the plan.
absl::StatusOr<v1::Plan> solveProblem(const v1::Problem &message,
                                      const v1::PartitionOptions &options);

} // namespace tac
