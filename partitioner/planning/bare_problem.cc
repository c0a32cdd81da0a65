#include "partitioner/planning/bare_problem.h"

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
  const absl::StatusOr<search::Solution> solution = search::solve(problem, solveOptions);
  if (absl::IsFailedPrecondition(solution.status())) {
    std::vector<Constraint> limits = takeLimits(problem);
    return at("given the ops that the host cannot run",
              conflictAmong(problem, std::move(limits), solveOptions));
  }
  TAC_RETURN_IF_ERROR(solution.status());
  if (solveOptions.strategy == search::Strategy::Delegate)
    search::allowWrongOps(problem);
  TAC_RETURN_IF_ERROR(search::verifyPlan(problem, solution->plan));
  v1::Plan plan = search::toMessage(problem, *solution);
  search::addStockBaseline(problem, solution->topologies, search::hasLimits(problem), plan);
  return plan;
}

} // namespace tac
