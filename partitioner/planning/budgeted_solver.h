#pragma once

#include "partitioner/search/solver.h"

namespace tac {

/// 1 for up to three accelerators, and then in proportion to their number. Each is a reason for
/// more variants, and makes each variant harder, so budgets are divided by this.
double crowdingOf(const search::Problem &problem);

/// For a variant that is solved once for each device of `problem`.
search::SolveOptions perDeviceOptions(search::SolveOptions options, const search::Problem &problem);

/// Leaves a variant of a crowded problem only `device`, and the devices that `plan` uses.
void focusOn(int device, const search::Plan &plan, search::Problem &variant);

/// Solves variants of a problem, and counts the work against a budget.
class BudgetedSolver {
public:
  /// `budget` is in the search's units of work, at effort 1.
  BudgetedSolver(const search::SolveOptions &options, double budget)
      : options(options), workLeft(budget * std::max(1.0, options.effort)) {}

  bool hasBudget() const { return workLeft > 0; }
  bool canAfford(uint64_t work) const { return static_cast<double>(work) <= workLeft; }
  /// Counts other work, in the same units.
  void charge(double work) { workLeft -= work; }

  /// Nothing if no plan was found. Fails only when cancelled. `problem` must outlive the solution.
  absl::StatusOr<std::optional<search::Solution>> solve(const search::Problem &problem,
                                                        search::Strategy strategy);

private:
  search::SolveOptions options;
  double workLeft;
};

} // namespace tac
