#include "partitioner/search/solver.h"

#include "partitioner/search/beam_search.h"
#include "partitioner/search/limit_tracker.h"
#include "partitioner/search/visit_order.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

// The work allowed at effort 1: enough to prove most models, and linear in the size of large ones.
constexpr double baseWork = 4e6;
constexpr double workPerOp = 500;
constexpr size_t firstWidth = 16;
constexpr size_t widthGrowth = 4;
/// This bounds memory, since each state of each step keeps a link to its parent.
constexpr size_t mostWidth = size_t{1} << 16;

/// Sums of the same times in another order differ by less than this.
double roundingUs(double us) { return std::isinf(us) ? 0 : (1e-10 * us) + 1e-9; }

/// The best known plan for some graphs, and a lower bound on the optimum.
struct Outcome {
  bool isProven() const { return boundUs >= latencyUs - (2 * roundingUs(latencyUs)); }

  std::optional<Schedules> schedules;
  double latencyUs = INFINITY;
  double boundUs = 0;
  uint64_t work = 0;
};

/// Searches one graph, or several that compete for the devices' limits, with a growing beam width.
class Search {
public:
  /// A lone graph counts once, whatever its `runs`.
  Search(const Problem &problem, llvm::ArrayRef<Topology> graphs, const SolveOptions &options)
      : problem(problem), graphs(graphs), options(options) {
    for (const Topology &topology : graphs) {
      relaxations.emplace_back(problem, topology);
      opCount += topology.opCount();
    }
  }

  void offer(Schedules schedules) {
    LimitTracker tracker(problem);
    double us = 0;
    for (const auto [topology, schedule] : llvm::zip(graphs, schedules)) {
      if (!tracker.admitAll(*topology.graph, schedule))
        return;
      us += weightOf(topology) * latencyUs(problem, topology, schedule);
    }
    if (us < best.latencyUs - roundingUs(us)) {
      best.schedules = std::move(schedules);
      best.latencyUs = us;
    }
  }

  Outcome run(double knownBoundUs) {
    best.boundUs = std::max(knownBoundUs, relaxedBoundUs());
    if (!best.isProven()) {
      for (const Topology &topology : graphs)
        orders.push_back(visitOrder(topology));
      growBeam(/*enforceLimits=*/true);
    }
    // If a gap remains, the optimum without the limits is a lower bound, and may even meet them.
    if (!best.isProven() && hasLimits(problem))
      growBeam(/*enforceLimits=*/false);
    best.boundUs = best.isProven() ? best.latencyUs : best.boundUs;
    return std::move(best);
  }

private:
  double weightOf(const Topology &topology) const {
    return graphs.size() == 1 ? 1 : topology.graph->runs;
  }

  /// A graph either stays on the host or pays for a launch.
  double relaxedBoundUs() const {
    double launchUs = INFINITY;
    for (const Device &device : llvm::drop_begin(problem.devices))
      launchUs = device.maxPartitions == 0U ? launchUs : std::min(launchUs, device.launchUs);
    double total = 0;
    for (const auto [topology, relaxation] : llvm::zip(graphs, relaxations)) {
      double hostUs = 0;
      for (const Op &op : topology.graph->ops)
        hostUs += op.costUs[host].value_or(INFINITY);
      const double us = std::min(hostUs, relaxation.totalUs() + launchUs);
      total += std::isinf(us) ? us : weightOf(topology) * us;
    }
    return total;
  }

  BeamResult searchOnce(BeamOptions settings) {
    std::vector<SearchGraph> searched;
    for (const auto [topology, relaxation, order] : llvm::zip(graphs, relaxations, orders))
      searched.push_back({topology, relaxation, order, weightOf(topology)});
    settings.upperBoundUs = best.latencyUs - roundingUs(best.latencyUs);
    settings.isCancelled = options.isCancelled;
    BeamResult result = beamSearch(problem, searched, settings);
    best.boundUs = std::max(best.boundUs, result.lowerBoundUs);
    best.work += result.work;
    if (result.schedules)
      offer(std::move(*result.schedules));
    return result;
  }

  void growBeam(bool enforceLimits) {
    const auto budget = static_cast<uint64_t>(options.effort * (baseWork + (workPerOp * opCount)));
    uint64_t spent = 0;
    for (size_t width = firstWidth; width <= mostWidth && !best.isProven(); width *= widthGrowth) {
      const BeamResult result =
          searchOnce({.width = width,
                      .enforceLimits = enforceLimits,
                      .mostWork = width == firstWidth ? UINT64_MAX : budget - spent});
      spent += result.work;
      if (!result.wasTruncated || spent + (2 * result.work) > budget)
        return;
    }
  }

  const Problem &problem;
  llvm::ArrayRef<Topology> graphs;
  const SolveOptions &options;
  std::vector<Relaxation> relaxations;
  /// By graph.
  std::vector<std::vector<int>> orders;
  double opCount = 0;
  Outcome best;
};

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

/// Graphs are searched together only if their own best plans do not fit the limits side by side.
Searched searchAll(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                   llvm::ArrayRef<std::optional<Schedules>> seeds, const SolveOptions &options) {
  Searched result;
  Schedules combined;
  double latencyUs = 0;
  double boundUs = 0;
  LimitTracker tracker(problem);
  bool fits = true;
  for (const auto [index, topology] : llvm::enumerate(graphs)) {
    Search search(problem, topology, options);
    for (const std::optional<Schedules> &seed : seeds)
      if (seed)
        search.offer({(*seed)[index]});
    Outcome alone = search.run(0);
    if (!alone.schedules)
      return {.whole = {.boundUs = std::isinf(alone.boundUs) ? alone.boundUs : 0}};
    result.graphBoundsUs.push_back(alone.boundUs);
    result.work += alone.work;
    latencyUs += topology.graph->runs * alone.latencyUs;
    boundUs += topology.graph->runs * alone.boundUs;
    combined.push_back(std::move(alone.schedules->front()));
    fits = fits && tracker.admitAll(*topology.graph, combined.back());
  }
  if (fits) {
    result.whole = {std::move(combined), latencyUs, boundUs};
    return result;
  }
  Search search(problem, graphs, options);
  for (const std::optional<Schedules> &seed : seeds)
    if (seed)
      search.offer(*seed);
  result.whole = search.run(boundUs);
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
  return searchAll(problem, graphs, {}, options).whole;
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

/// A plan to start from, where no baseline meets the constraints.
absl::StatusOr<Schedules> requireAnyPlan(const Problem &problem, const SolveOptions &options) {
  Outcome feasible = anyPlan(problem, options);
  TAC_RETURN_IF_ERROR(checkNotCancelled(options));
  if (feasible.schedules)
    return *std::move(feasible.schedules);
  if (std::isinf(feasible.boundUs))
    return absl::FailedPreconditionError("no plan meets the constraints");
  return absl::ResourceExhaustedError(
      "no plan that meets the constraints was found, but one may exist: raise the effort");
}

absl::StatusOr<Solution> solveOrEvaluate(const Problem &problem, std::optional<Schedules> given,
                                         const SolveOptions &options) {
  Solution solution{.strategy = options.strategy};
  TAC_ASSIGN_OR_RETURN(solution.topologies, topologiesOf(problem));
  const llvm::ArrayRef<Topology> graphs = solution.topologies;

  const std::optional<Schedules> onHost = hostOnly(problem, graphs);
  const std::optional<DelegateResult> delegate =
      problem.deviceCount() > 1 ? stockDelegate(problem, graphs, host + 1) : std::nullopt;
  const std::optional<Schedules> byDelegate = asSeed(delegate);
  const std::optional<Schedules> byFirstFit = firstFit(problem, graphs);
  std::optional<Schedules> fallback = onHost ? std::nullopt : leastOffload(problem, graphs);
  if (!onHost && !fallback && !byDelegate && !byFirstFit && !given) {
    TAC_ASSIGN_OR_RETURN(fallback, requireAnyPlan(problem, options));
  }
  // Of equally fast seeds the first wins, so ties stay on the host.
  std::vector seeds = {onHost, fallback, byDelegate, byFirstFit, given};
  // With these, even a search that proves nothing is no slower than a stock delegate that is right.
  for (int device = host + 2; device < problem.deviceCount(); ++device)
    seeds.push_back(asSeed(stockDelegate(problem, graphs, device)));
  const Searched searched = searchAll(problem, graphs, seeds, options);
  TAC_RETURN_IF_ERROR(checkNotCancelled(options));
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
