#include "partitioner/search/portfolio.h"

#include "partitioner/search/beam_search.h"
#include "partitioner/search/lagrangian.h"
#include "partitioner/search/limit_tracker.h"
#include "partitioner/search/linear_bound.h"
#include "partitioner/search/local_search.h"
#include "partitioner/search/visit_order.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::search {
namespace {

// One budget at effort 1: enough to prove most models, and linear in the size of large ones.
constexpr double baseWork = 4e6;
constexpr double workPerOp = 500;
// How many budgets a method may take.
constexpr double linearBudgets = 1.5;
constexpr double localBudgets = 3;
// All methods after the first beams share this much work at effort 1.
constexpr double laterWork = 26e6;
constexpr double laterWorkPerOp = 500;
constexpr size_t firstWidth = 16;
constexpr size_t widthGrowth = 4;
/// This bounds memory, since each state of each step keeps a link to its parent.
constexpr size_t mostWidth = size_t{1} << 16;
constexpr size_t mostPaths = 4;
/// The linear program gets nowhere with less work than this for each path and each choice of an
/// op's device, nor the local search with less for each op.
constexpr double leastWorkPerChoice = 150;
/// At effort 1, a gap of this share is worth no more than a short local search.
constexpr double smallGap = 5e-4;

class Portfolio {
public:
  Portfolio(const Problem &problem, llvm::ArrayRef<Topology> topologies,
            const SolveOptions &options)
      : problem(problem), options(options) {
    for (const Topology &topology : topologies) {
      graphs.push_back({&topology, topologies.size() == 1 ? 1 : topology.graph->runs});
      relaxations.emplace_back(problem, topology);
      opCount += topology.opCount();
      for (const Op &op : topology.graph->ops)
        for (int device = host + 1; device < problem.deviceCount(); ++device)
          choiceCount += op.runsOn(device) ? 1 : 0;
    }
  }

  /// Returns false if the plan breaks a limit.
  bool offer(const Schedules &schedules) {
    LimitTracker tracker(problem);
    double us = 0;
    for (const auto [graph, schedule] : llvm::zip(graphs, schedules)) {
      if (!tracker.admitAll(*graph.topology->graph, schedule))
        return false;
      us += graph.weight * latencyUs(problem, *graph.topology, schedule);
    }
    if (us < best.latencyUs - roundingUs(us)) {
      best.schedules = schedules;
      best.latencyUs = us;
    }
    return true;
  }

  void offerOrRepair(Schedules schedules) {
    if (!offer(schedules))
      toRepair = std::move(schedules);
  }

  Outcome run(double knownBoundUs, Methods methods) {
    best.boundUs = std::max(knownBoundUs, relaxedBoundUs());
    if (!best.isProven()) {
      for (const WeightedGraph &graph : graphs)
        orders.push_back(visitOrder(*graph.topology));
      growBeam(limited, 1);
    }
    // The optimum without the limits is a lower bound, and may even meet them.
    if (!best.isProven() && hasLimits(problem))
      growBeam(unlimited, 1);
    if (methods == Methods::All && isOpen())
      closeGap();
    best.boundUs = best.isProven() ? best.latencyUs : best.boundUs;
    return std::move(best);
  }

private:
  /// How far the passes of one kind of beam search have come.
  struct Beam {
    bool enforceLimits;
    size_t width = firstWidth;
    uint64_t lastWork = 0;
    /// A wider beam cannot help.
    bool isSpent = false;
    /// The last pass dropped no state, and did not give up.
    bool isExact = false;
  };

  uint64_t budgetAt(double effort) const {
    return static_cast<uint64_t>(std::min(1e18, effort * (baseWork + (workPerOp * opCount))));
  }
  /// No method takes more than half of the work that is left.
  uint64_t budget(double count) const {
    return std::min(budgetAt(count * options.effort),
                    (mostWork - std::min(mostWork, best.work)) / 2);
  }

  double toleratedGap() const { return smallGap / std::max(1.0, options.effort); }

  bool isOpen() const {
    return !best.isProven() && !(options.isCancelled && options.isCancelled());
  }
  bool hasGap() const { return best.boundUs < best.latencyUs * (1 - toleratedGap()) && isOpen(); }

  /// A graph either stays on the host or pays for a launch.
  double relaxedBoundUs() const {
    double launchUs = INFINITY;
    for (const Device &device : llvm::drop_begin(problem.devices))
      launchUs = device.maxPartitions == 0U ? launchUs : std::min(launchUs, device.launchUs);
    double total = 0;
    for (const auto [graph, relaxation] : llvm::zip(graphs, relaxations)) {
      double hostUs = 0;
      for (const Op &op : graph.topology->graph->ops)
        hostUs += op.costUs[host].value_or(INFINITY);
      const double us = std::min(hostUs, relaxation.totalUs() + launchUs);
      total += std::isinf(us) ? us : graph.weight * us;
    }
    return total;
  }

  std::vector<SearchGraph> searchGraphs() const {
    std::vector<SearchGraph> searched;
    for (const auto [graph, relaxation, order] : llvm::zip(graphs, relaxations, orders))
      searched.push_back({*graph.topology, relaxation, order, graph.weight});
    return searched;
  }

  void growBeam(Beam &beam, double budgets) {
    const uint64_t allowed = budget(budgets);
    for (uint64_t spent = 0;
         !beam.isSpent && !best.isProven() && spent + (2 * beam.lastWork) <= allowed;
         spent += beam.lastWork) {
      BeamResult result = beamSearch(problem, searchGraphs(),
                                     {.width = beam.width,
                                      .upperBoundUs = best.latencyUs - roundingUs(best.latencyUs),
                                      .enforceLimits = beam.enforceLimits,
                                      .prices = prices,
                                      .mostWork = beam.width == firstWidth && prices.empty()
                                                      ? std::max(allowed, budgetAt(1))
                                                      : allowed - spent,
                                      .isCancelled = options.isCancelled});
      best.boundUs = std::max(best.boundUs, result.lowerBoundUs);
      best.work += result.work;
      beam.isExact = !result.wasTruncated && result.lowerBoundUs > 0;
      if (result.schedules)
        offerOrRepair(*std::move(result.schedules));
      beam.lastWork = result.work;
      beam.isSpent = !result.wasTruncated || beam.width == mostWidth;
      beam.width *= widthGrowth;
    }
  }

  bool canAfford(size_t paths) const {
    return static_cast<double>(budget(linearBudgets)) >=
           leastWorkPerChoice * choiceCount * static_cast<double>(paths);
  }

  void solveLinearProgram(size_t paths) {
    const LinearBound linear = linearBound(problem, graphs, paths,
                                           {.enough = best.latencyUs - roundingUs(best.latencyUs),
                                            .nearlyEnough = best.latencyUs * (1 - toleratedGap()),
                                            .mostWork = budget(linearBudgets),
                                            .isCancelled = options.isCancelled});
    best.boundUs = std::max(best.boundUs, linear.boundUs);
    best.work += linear.work;
    hasMorePaths = linear.hasMorePaths;
    prices = linear.prices;
    rounded.emplace();
    for (const auto [graph, devices] : llvm::zip(graphs, linear.devices))
      rounded->push_back(groupByDevice(*graph.topology, devices));
    offer(*rounded);
  }

  /// Worth trying only where the beam search is exact without the limits.
  void priceLimits() {
    const auto hasPrice = [](const Device &d) { return d.maxPartitions || d.memoryBytes; };
    if (!unlimited.isExact || 6 * unlimited.lastWork > budget(1) ||
        llvm::none_of(problem.devices, hasPrice))
      return;
    LagrangianResult result = lagrangianBound(problem, searchGraphs(),
                                              {.width = unlimited.width,
                                               .upperBoundUs = best.latencyUs,
                                               .prices = prices,
                                               .mostWork = budget(1),
                                               .isCancelled = options.isCancelled});
    best.work += result.work;
    if (result.boundUs > best.boundUs)
      std::tie(best.boundUs, prices) = std::tie(result.boundUs, result.prices);
    for (std::optional<Schedules> *plan : {&result.beyond, &result.within})
      if (*plan)
        offerOrRepair(std::move(**plan));
  }

  void searchLocally() {
    std::vector<Schedules> starts;
    for (const std::optional<Schedules> *start : {&best.schedules, &toRepair, &rounded})
      if (*start && !llvm::is_contained(starts, **start))
        starts.push_back(**start);
    if (starts.empty()) {
      Schedules &start = starts.emplace_back();
      for (const auto &[topology, weight] : graphs)
        start.push_back(groupByDevice(*topology, firstDevices(*topology->graph, host)));
    }
    const LocalSearchResult result = localSearch(
        problem, graphs, starts,
        {.prices = prices,
         .enoughUs = best.boundUs + (2 * roundingUs(best.boundUs)),
         .nearlyEnoughUs = best.boundUs * (1 + toleratedGap()),
         .patience = std::min(budget(1), static_cast<uint64_t>(options.effort * 2e4 * opCount)),
         .mostWork = budget(localBudgets),
         .isCancelled = options.isCancelled});
    best.work += result.work;
    if (result.schedules)
      offer(*result.schedules);
  }

  void closeGap() {
    mostWork = best.work + static_cast<uint64_t>(std::min(
                               1e18, options.effort * (laterWork + (laterWorkPerOp * opCount))));
    if (hasGap() && canAfford(1))
      solveLinearProgram(1);
    if (hasGap())
      priceLimits();
    // With prices, even a narrow beam keeps the states that spend a limit well.
    const auto isPriced = [](const LimitPrice &p) { return p.partitionUs > 0 || p.byteUs > 0; };
    if (hasGap() && llvm::any_of(prices, isPriced)) {
      limited = {.enforceLimits = true};
      growBeam(limited, 1);
    }
    if (isOpen() && (!best.schedules ||
                     static_cast<double>(budget(localBudgets)) >= leastWorkPerChoice * opCount))
      searchLocally();
    if (hasGap() && hasMorePaths && canAfford(mostPaths))
      solveLinearProgram(mostPaths);
    if (hasGap())
      growBeam(limited, 2);
  }

  const Problem &problem;
  const SolveOptions &options;
  std::vector<WeightedGraph> graphs;
  std::vector<Relaxation> relaxations;
  /// By graph.
  std::vector<std::vector<int>> orders;
  double opCount = 0;
  /// How many pairs of an op and an accelerator that can run it there are.
  double choiceCount = 0;
  Beam limited{.enforceLimits = true};
  Beam unlimited{.enforceLimits = false};
  /// Empty until the linear program is solved.
  LimitPrices prices;
  /// The plan that is nearest to the solution of the linear program.
  std::optional<Schedules> rounded;
  bool hasMorePaths = false;
  /// The last plan that was found and that breaks a limit.
  std::optional<Schedules> toRepair;
  Outcome best;
  uint64_t mostWork = UINT64_MAX;
};

} // namespace

Outcome runPortfolio(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                     std::vector<Schedules> seeds, double knownBoundUs, Methods methods,
                     const SolveOptions &options) {
  Portfolio portfolio(problem, graphs, options);
  for (Schedules &seed : seeds)
    portfolio.offerOrRepair(std::move(seed));
  return portfolio.run(knownBoundUs, methods);
}

} // namespace tac::search
