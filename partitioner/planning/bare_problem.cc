#include "partitioner/planning/bare_problem.h"

#include "partitioner/planning/simplest_plan.h"
#include "partitioner/planning/stock_following.h"
#include "partitioner/planning/strategies.h"
#include "partitioner/problem/constraints.h"
#include "partitioner/search/baselines.h"
#include "partitioner/search/limit_tracker.h"
#include "partitioner/search/messages.h"
#include "partitioner/search/verifier.h"

namespace tac {

absl::StatusOr<v1::Plan> solveProblem(const v1::Problem &message,
                                      const v1::PartitionOptions &options) {
  TAC_ASSIGN_OR_RETURN(const search::SolveOptions solveOptions, solveOptionsFor(options));
  TAC_ASSIGN_OR_RETURN(search::Problem problem, search::fromMessage(message));
  absl::StatusOr<search::Solution> solution = search::solve(problem, solveOptions);
  if (absl::IsFailedPrecondition(solution.status())) {
    std::vector<Constraint> limits = takeLimits(problem);
    return at("given the ops that the host cannot run",
              conflictAmong(problem, std::move(limits), solveOptions));
  }
  TAC_RETURN_IF_ERROR(solution.status());
  if (solveOptions.strategy == search::Strategy::Delegate)
    search::allowWrongOps(problem);
  const std::vector<std::optional<uint32_t>> caps(problem.devices.size(), UINT32_MAX);
  const auto isFollowed = [&](const search::Schedules &schedules) {
    return stockFollows(problem, schedules, caps);
  };
  TAC_ASSIGN_OR_RETURN(const std::optional<Alternative> simpler,
                       simplerPlan(problem, *solution,
                                   simplicityOptionsFor(options, *solution, solveOptions),
                                   isFollowed));
  Alternatives others;
  if (simpler && options.has_simplest_within()) {
    others.fastest = toMessage(problem, alternativeOf(*solution, isFollowed));
    TAC_ASSIGN_OR_RETURN(*solution, solutionWith(problem, *simpler, *solution, solveOptions));
  } else if (simpler) {
    others.simpler = toMessage(problem, *simpler);
  }
  TAC_RETURN_IF_ERROR(search::verifyPlan(problem, solution->plan));
  v1::Plan plan = search::toMessage(problem, *solution);
  others.addTo(plan);
  search::addStockBaseline(problem, solution->topologies, search::hasLimits(problem), plan);
  return plan;
}

} // namespace tac
