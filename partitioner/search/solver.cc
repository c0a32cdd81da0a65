#include "partitioner/search/solver.h"

#include "partitioner/search/limit_tracker.h"
#include "partitioner/search/portfolio.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

Plan planOf(const Problem &problem, llvm::ArrayRef<Topology> graphs, Schedules schedules,
            decltype(&latencyUs) latencyOf = latencyUs) {
  Plan plan;
  for (auto [topology, schedule] : llvm::zip(graphs, schedules)) {
    const double us = latencyOf(problem, topology, schedule);
    plan.graphs.push_back({.partitions = std::move(schedule), .predictedUs = us});
    plan.predictedUs += topology.graph->runs * us;
  }
  return plan;
}

/// A delegate with wrong values gives no plan that the search may return.
std::optional<Schedules> asSeed(const std::optional<DelegateResult> &delegate) {
  return delegate && delegate->wrongOps.empty() ? std::optional(delegate->schedules) : std::nullopt;
}

/// Sets `optimal` and `lowerBoundUs` of a plan, or of one of its graphs.
template <typename AnyPlan>
void setBound(AnyPlan &plan, double boundUs) {
  plan.optimal = Outcome{.latencyUs = plan.predictedUs, .boundUs = boundUs}.isProven();
  plan.lowerBoundUs = plan.optimal ? plan.predictedUs : boundUs;
}

struct Searched {
  Outcome whole;
  /// By graph, a bound that holds whatever the other graphs do.
  std::vector<double> graphBoundsUs;
  uint64_t work = 0;
};

/// Graphs are searched together only if their own best plans do not settle the shared limits.
Searched searchAll(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                   std::vector<Schedules> seeds, Methods methods, const SolveOptions &options) {
  const bool areCoupled = graphs.size() > 1 && hasLimits(problem);
  Searched result;
  Outcome combined{.schedules = Schedules(), .latencyUs = 0};
  LimitTracker tracker(problem);
  bool isSettled = true;
  for (const auto [index, topology] : llvm::enumerate(graphs)) {
    std::vector<Schedules> own;
    own.reserve(seeds.size());
    for (const Schedules &seed : seeds)
      own.push_back({seed[index]});
    Outcome alone = runPortfolio(problem, topology, std::move(own), 0,
                                 areCoupled ? Methods::BeamOnly : methods, options);
    if (!alone.schedules && (std::isinf(alone.boundUs) || !areCoupled))
      return {.whole = std::move(alone)};
    result.graphBoundsUs.push_back(alone.boundUs);
    result.work += alone.work;
    combined.boundUs += topology.graph->runs * alone.boundUs;
    if (!alone.schedules) {
      combined.schedules->push_back(groupByDevice(topology, firstDevices(*topology.graph, host)));
      isSettled = false;
      continue;
    }
    combined.latencyUs += topology.graph->runs * alone.latencyUs;
    combined.schedules->push_back(std::move(alone.schedules->front()));
    isSettled = isSettled && alone.isProven() &&
                tracker.admitAll(*topology.graph, combined.schedules->back());
  }
  if (isSettled || !areCoupled) {
    result.whole = std::move(combined);
    return result;
  }
  seeds.push_back(*std::move(combined.schedules));
  result.whole =
      runPortfolio(problem, graphs, std::move(seeds), combined.boundUs, methods, options);
  result.work += result.whole.work;
  return result;
}

/// Finds any valid plan. With every cost at zero, states differ only in which later choices they
/// allow. So few remain that this can find a plan, or prove that none exists, where a search with
/// costs could not.
Outcome anyPlan(Problem problem, const SolveOptions &options) {
  for (Device &device : problem.devices)
    device.launchUs = 0;
  std::vector<Topology> graphs;
  for (Graph &graph : problem.graphs) {
    for (Tensor &tensor : graph.tensors)
      tensor.uploadUs = tensor.downloadUs = PerDevice<double>(problem.devices.size());
    for (Op &op : graph.ops) {
      if (llvm::none_of(op.costUs, [](std::optional<double> us) { return us.has_value(); }))
        return {.boundUs = INFINITY};
      for (std::optional<double> &us : op.costUs)
        us = us ? std::optional(0.0) : std::nullopt;
    }
    graphs.push_back(*Topology::of(graph));
  }
  return searchAll(problem, graphs, {}, Methods::BeamOnly, options).whole;
}

absl::StatusOr<std::vector<Topology>> topologiesOf(const Problem &problem) {
  std::vector<Topology> topologies;
  for (const Graph &graph : problem.graphs) {
    absl::StatusOr<Topology> topology = Topology::of(graph);
    if (!topology.ok())
      return at("graph " + quote(graph.name), topology.status());
    topologies.push_back(*std::move(topology));
  }
  return topologies;
}

absl::Status checkNotCancelled(const SolveOptions &options) {
  return options.isCancelled && options.isCancelled()
             ? absl::CancelledError("the search was cancelled")
             : absl::OkStatus();
}

absl::Status noPlan(const Outcome &outcome) {
  if (std::isinf(outcome.boundUs))
    return absl::FailedPreconditionError("no plan meets the constraints");
  return absl::ResourceExhaustedError(
      "no plan that meets the constraints was found, but one may exist: raise the effort");
}

/// `seeds` are the plans to start from, and may be none.
absl::StatusOr<Searched> searchFrom(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                                    std::vector<Schedules> seeds, const SolveOptions &options) {
  if (seeds.empty()) {
    Outcome feasible = anyPlan(problem, options);
    TAC_RETURN_IF_ERROR(checkNotCancelled(options));
    if (feasible.schedules)
      seeds.push_back(*std::move(feasible.schedules));
    else if (std::isinf(feasible.boundUs))
      return noPlan(feasible);
  }
  Searched searched = searchAll(problem, graphs, std::move(seeds), Methods::All, options);
  TAC_RETURN_IF_ERROR(checkNotCancelled(options));
  if (!searched.whole.schedules)
    return noPlan(searched.whole);
  return searched;
}

absl::StatusOr<Solution> solveOrEvaluate(const Problem &problem, std::optional<Schedules> given,
                                         const SolveOptions &options) {
  Solution solution{.strategy = options.strategy};
  TAC_ASSIGN_OR_RETURN(solution.topologies, topologiesOf(problem));
  const llvm::ArrayRef<Topology> graphs = solution.topologies;

  const std::optional<Schedules> onHost = hostOnly(problem, graphs);
  const std::optional<DelegateResult> delegate =
      problem.deviceCount() > 1 ? stockDelegate(problem, graphs, host + 1) : std::nullopt;
  const std::optional<Schedules> byFirstFit = firstFit(problem, graphs);
  std::vector<Schedules> seeds;
  const auto addSeed = [&](std::optional<Schedules> seed) {
    if (seed)
      seeds.push_back(*std::move(seed));
  };
  // Of equally fast seeds the first wins, so ties stay on the host.
  addSeed(onHost ? onHost : leastOffload(problem, graphs));
  addSeed(asSeed(delegate));
  addSeed(byFirstFit);
  addSeed(given);
  // With these, even a search that proves nothing is no slower than a stock delegate that is right.
  for (int device = host + 2; device < problem.deviceCount(); ++device)
    addSeed(asSeed(stockDelegate(problem, graphs, device)));
  TAC_ASSIGN_OR_RETURN(const Searched searched,
                       searchFrom(problem, graphs, std::move(seeds), options));
  solution.work = searched.work;

  std::optional<Schedules> delegated = problem.deviceCount() > 1 ? std::nullopt : onHost;
  if (delegate)
    delegated = delegate->schedules;
  const std::array<const std::optional<Schedules> *, allStrategies.size()> found = {
      &searched.whole.schedules, &delegated, &byFirstFit, &onHost};
  for (auto [strategy, schedules, us] : llvm::zip(allStrategies, found, solution.latenciesUs)) {
    if (!*schedules && strategy == options.strategy && !given)
      return invalid("the strategy '{0}' cannot meet the constraints, but 'best' can",
                     nameOf(strategy));
    if (!*schedules)
      continue;
    Plan plan = planOf(problem, graphs, **schedules,
                       strategy == Strategy::Delegate ? delegateLatencyUs : latencyUs);
    us = plan.predictedUs;
    if (strategy == options.strategy)
      solution.plan = std::move(plan);
  }

  // The search's bound holds only for plans that give right values.
  if (!given && options.strategy == Strategy::Delegate && delegate && !delegate->wrongOps.empty())
    return solution;
  Plan &plan = solution.plan;
  if (given) {
    plan = planOf(problem, graphs, *std::move(given));
    const double namedUs =
        solution.latenciesUs[static_cast<size_t>(options.strategy)].value_or(INFINITY);
    if (std::abs(plan.predictedUs - namedUs) > roundingUs(plan.predictedUs))
      solution.strategy = Strategy::Applied;
  }
  setBound(plan, searched.whole.boundUs);
  // Under shared limits, a graph is as fast as it can be if the whole is.
  for (auto [graph, boundUs] : llvm::zip(plan.graphs, searched.graphBoundsUs))
    setBound(graph, plan.optimal && hasLimits(problem) ? graph.predictedUs : boundUs);
  return solution;
}

} // namespace

llvm::StringRef nameOf(Strategy strategy) {
  constexpr std::array names = {"best", "delegate", "first-fit", "host-only", "applied"};
  return names[static_cast<size_t>(strategy)];
}

absl::StatusOr<Solution> solve(const Problem &problem, const SolveOptions &options) {
  return solveOrEvaluate(problem, std::nullopt, options);
}

absl::StatusOr<Solution> evaluate(const Problem &problem, Schedules given,
                                  const SolveOptions &options) {
  return solveOrEvaluate(problem, std::move(given), options);
}

bool isInfeasible(const Problem &problem, const SolveOptions &options) {
  return std::isinf(anyPlan(problem, options).boundUs);
}

} // namespace tac::search
