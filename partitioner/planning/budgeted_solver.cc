#include "partitioner/planning/budgeted_solver.h"

namespace tac {
namespace {

/// What the search does for each op before its first pass.
constexpr double setUpWorkPerOp = 20;
/// A search that finds no plan does not tell its work.
constexpr double failureWorkPerOp = 200;

} // namespace

double crowdingOf(const search::Problem &problem) {
  return std::max(1.0, (problem.deviceCount() - 1) / 3.0);
}

search::SolveOptions perDeviceOptions(search::SolveOptions options,
                                      const search::Problem &problem) {
  const double crowding = crowdingOf(problem);
  options.effort /= crowding * crowding * crowding;
  return options;
}

void focusOn(int device, const search::Plan &plan, search::Problem &variant) {
  if (crowdingOf(variant) == 1)
    return;
  std::vector<bool> isKept(variant.devices.size());
  isKept[search::host] = true;
  isKept[device] = true;
  for (const search::GraphPlan &graph : plan.graphs)
    for (const search::Partition &partition : graph.partitions)
      isKept[partition.device] = true;
  for (search::Graph &graph : variant.graphs)
    for (search::Op &op : graph.ops)
      for (int other = 0; other < variant.deviceCount(); ++other)
        if (!isKept[other])
          op.keepOff(other);
}

absl::StatusOr<std::optional<search::Solution>>
BudgetedSolver::solve(const search::Problem &problem, search::Strategy strategy) {
  options.strategy = strategy;
  absl::StatusOr<search::Solution> solution = search::solve(problem, options);
  if (absl::IsCancelled(solution.status()))
    return solution.status();
  for (const search::Graph &graph : problem.graphs)
    workLeft -= crowdingOf(problem) * static_cast<double>(graph.ops.size()) *
                (solution.ok() ? setUpWorkPerOp : failureWorkPerOp);
  if (!solution.ok())
    return std::nullopt;
  workLeft -= static_cast<double>(solution->work);
  return *std::move(solution);
}

} // namespace tac
