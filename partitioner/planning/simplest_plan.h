#pragma once

// Trades predicted time for fewer partitions. It knows nothing of MLIR.

#include "partitioner/search/baselines.h"
#include "partitioner/search/solver.h"

#include <tac/v1/job.pb.h>

namespace tac {

/// A valid plan, with what makes it simple or not.
struct Alternative {
  /// It has fewer partitions; or as many, and only it is followed by a stock delegate.
  bool isSimplerThan(const Alternative &other) const {
    return std::pair(partitions, !stockFollows) < std::pair(other.partitions, !other.stockFollows);
  }

  search::Schedules schedules;
  double predictedUs = 0;
  /// Off the host, in all graphs.
  uint32_t partitions = 0;
  bool stockFollows = false;
};

/// Whether one stock delegate, at some setting, gives exactly these partitions.
using StockTest = llvm::function_ref<bool(const search::Schedules &)>;

search::Schedules schedulesOf(const search::Plan &plan);

/// The plan of a solution.
Alternative alternativeOf(const search::Solution &solution, StockTest stockFollows);

/// The limits on the search for a simpler plan.
struct SimplicityOptions {
  /// No slower plan counts.
  double mostUs = 0;
  search::SolveOptions search;
  /// For solving again under limits on partitions. See `BudgetedSolver`.
  double budget = 0;
};

/// Those for `given.simplest_within`. Without that, they look for a plan that is close to
/// `fastest`, at little cost.
SimplicityOptions simplicityOptionsFor(const v1::PartitionOptions &given,
                                       const search::Solution &fastest,
                                       search::SolveOptions search);

/// The simplest plan found, and the fastest of those that are as simple. `fastest` solves
/// `problem`. Nothing if no plan is simpler, or if `fastest` is not the search's own plan. Fails
/// only when cancelled.
absl::StatusOr<std::optional<Alternative>> simplerPlan(const search::Problem &problem,
                                                       const search::Solution &fastest,
                                                       const SimplicityOptions &options,
                                                       StockTest stockFollows);

/// A solution of `problem` with the plan `chosen`, and the baselines and the bound of `fastest`.
absl::StatusOr<search::Solution> solutionWith(const search::Problem &problem,
                                              const Alternative &chosen,
                                              const search::Solution &fastest,
                                              const search::SolveOptions &options);

v1::Plan::Alternative toMessage(const search::Problem &problem, const Alternative &alternative);

/// What a plan's message says of other plans.
struct Alternatives {
  /// With `fastest`, the plan's strategy becomes "simplest".
  void addTo(v1::Plan &plan) const;

  std::optional<v1::Plan::Alternative> simpler;
  std::optional<v1::Plan::Alternative> fastest;
};

} // namespace tac
