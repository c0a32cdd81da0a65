#pragma once

#include "partitioner/search/solver.h"

namespace tac {

/// Solves variants of a problem, and counts the work against a budget.
class BudgetedSolver {
public:
  /// `budget` is in the search's units of work, at effort 1.
  BudgetedSolver(const search::SolveOptions &options, double budget)
      : options(options), workLeft(budget * std::max(1.0, options.effort)) {}

  bool hasBudget() const { return workLeft > 0; }

  /// Nothing if no plan was found. Fails only when cancelled. `problem` must outlive the solution.
  absl::StatusOr<std::optional<search::Solution>> solve(const search::Problem &problem,
                                                        search::Strategy strategy);

private:
  search::SolveOptions options;
  double workLeft;
};

} // namespace tac
