#include "partitioner/planning/budgeted_solver.h"

namespace tac {
namespace {

/// What the search does for each op before its first pass.
constexpr double setUpWorkPerOp = 20;
/// A search that finds no plan does not tell its work.
constexpr double failureWorkPerOp = 200;

} // namespace

absl::StatusOr<std::optional<search::Solution>>
BudgetedSolver::solve(const search::Problem &problem, search::Strategy strategy) {
  options.strategy = strategy;
  absl::StatusOr<search::Solution> solution = search::solve(problem, options);
  if (absl::IsCancelled(solution.status()))
    return solution.status();
  for (const search::Graph &graph : problem.graphs)
    workLeft -=
        static_cast<double>(graph.ops.size()) * (solution.ok() ? setUpWorkPerOp : failureWorkPerOp);
  if (!solution.ok())
    return std::nullopt;
  workLeft -= static_cast<double>(solution->work);
  return *std::move(solution);
}

} // namespace tac
