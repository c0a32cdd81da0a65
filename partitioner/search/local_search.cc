#include "partitioner/search/local_search.h"

#include "partitioner/search/op_moves.h"
#include "partitioner/search/partition_moves.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

/// This many steps of the moves take as long as a unit of the search's work.
constexpr uint64_t stepsPerWork = 3;
constexpr int recutsPerRound = 4;
/// The first descent from each start ends after this many rounds without a better plan. Later ones
/// go on for longer, and so do those that have not met the limits yet.
constexpr int idleRounds = 5;
/// Penalties stay within this factor of their first values.
constexpr double priceRange = 1e4;

/// Moves a penalty up while its limit is broken and down while it is not. The steps shrink as the
/// penalty swings around the price at which the limit is just met, and grow while it is far from
/// it.
class PenaltySteps {
public:
  void adjust(double &price, double first, bool isBroken) {
    step = std::clamp(step * (isBroken == wasBroken ? 1.5 : 0.4), 0.25, 1.0);
    wasBroken = isBroken;
    price = std::clamp(isBroken ? price * (1 + step) : price / (1 + step), first / 16,
                       first * priceRange);
  }

private:
  double step = 0.25;
  bool wasBroken = true;
};

class LocalSearch {
public:
  LocalSearch(const Problem &problem, llvm::ArrayRef<WeightedGraph> graphs,
              const LocalSearchOptions &options)
      : problem(problem), graphs(graphs), options(options), excess(problem, prices),
        context{problem, excess, random, steps} {
    measure();
  }

  LocalSearchResult run(llvm::ArrayRef<Schedules> starts) {
    // Each start has a turn. Then the best plan takes turns with them.
    for (size_t turn = 0; !isDone(); ++turn) {
      const bool isFresh = turn < starts.size() || !best || turn % 2 == 1;
      descend(isFresh ? starts[freshStarts++ % starts.size()] : *best,
              idleRounds * (turn < starts.size() ? 1 : 4));
    }
    return {std::move(best), work()};
  }

private:
  uint64_t work() const { return steps / stepsPerWork; }

  bool isDone() const {
    const uint64_t patience = options.patience / (bestUs <= options.nearlyEnoughUs ? 4 : 1);
    return bestUs <= options.enoughUs || work() >= options.mostWork ||
           (best && work() >= workAtBest + patience) ||
           (options.isCancelled && options.isCancelled());
  }

  /// Sets the scales of the temperature and of the penalties.
  void measure() {
    double opUs = 0;
    double transferUs = 0;
    double choices = 1e-9;
    double bytes = 1;
    double ops = 0;
    for (const auto &[topology, weight] : graphs)
      for (const Op &op : topology->graph->ops) {
        ++ops;
        for (const int held : op.weights)
          bytes += static_cast<double>(problem.weightBytes[held]);
        for (int device = host + 1; device < problem.deviceCount(); ++device) {
          if (!op.runsOn(device))
            continue;
          ++choices;
          opUs += weight * std::abs(op.costUs[host].value_or(0) - *op.costUs[device]);
          for (const int tensor : op.outputs)
            transferUs += weight * topology->graph->tensors[tensor].downloadUs[device];
        }
      }
    moveUs = ((opUs + (2 * transferUs)) / choices) + 1e-6;
    for (const Device &device : problem.devices)
      firstPrices.push_back({.partitionUs = device.maxPartitions ? device.launchUs + moveUs : 0,
                             .byteUs = device.memoryBytes ? moveUs * ops / bytes : 0,
                             .missingOpUs = moveUs});
    for (auto [first, known] : llvm::zip(firstPrices, options.prices)) {
      first.partitionUs = known.partitionUs > 0 ? known.partitionUs : first.partitionUs;
      first.byteUs = known.byteUs > 0 ? known.byteUs : first.byteUs;
    }
  }

  void count(const Schedules &plan, int change) {
    for (const auto [graph, schedule] : llvm::zip(graphs, plan))
      for (const Partition &partition : schedule)
        excess.countPartition(*graph.topology->graph, partition, change);
  }

  /// Keeps the plan if it is the best so far. Returns its latency, or infinity if it breaks a
  /// limit.
  double record(const Schedules &plan) {
    if (!excess.isWithinLimits())
      return INFINITY;
    double us = 0;
    for (const auto [graph, schedule] : llvm::zip(graphs, plan)) {
      us += graph.weight * latencyUs(problem, *graph.topology, schedule);
      steps += 2 * graph.topology->opCount();
    }
    if (us < bestUs * (1 - 1e-5))
      workAtBest = work();
    if (us < bestUs)
      std::tie(best, bestUs) = std::tie(plan, us);
    return us;
  }

  void adjustPrices() {
    for (int device = host + 1; device < problem.deviceCount(); ++device) {
      const LimitExcess::Excess over = excess.of(device);
      const LimitPrice &first = firstPrices[device];
      LimitPrice &price = prices[device];
      auto &[partitions, bytes, missingOps] = penaltySteps[device];
      partitions.adjust(price.partitionUs, first.partitionUs, over.partitions > 0);
      bytes.adjust(price.byteUs, first.byteUs, over.bytes > 0);
      missingOps.adjust(price.missingOpUs, first.missingOpUs, over.missingOps > 0);
    }
  }

  void descend(Schedules plan, int mostIdle) {
    prices = firstPrices;
    penaltySteps.assign(prices.size(), {});
    count(plan, 1);
    double leastUs = record(plan);
    for (int idle = 0; idle < mostIdle * (std::isinf(leastUs) ? 8 : 1) && !isDone(); ++idle) {
      // Where a penalty is stuck, only moves of its size get anywhere.
      const double scaleUs =
          idle > 2 * idleRounds && random.oneIn(2) ? std::max(moveUs, excess.penaltyUs()) : moveUs;
      const double temperatureUs = scaleUs * 0.7 / static_cast<double>(random.scaleUpTo(32));
      const bool shakes = idle > 2 && random.oneIn(5);
      for (auto [graph, schedule] : llvm::zip(graphs, plan)) {
        recutWhole(context, graph, schedule);
        for (int pass = 0; pass < recutsPerRound; ++pass)
          recutPartitions(context, graph, shakes && pass == 0 ? 16 * temperatureUs : 0, schedule);
      }
      double us = record(plan);
      for (auto [graph, schedule] : llvm::zip(graphs, plan))
        moveOps(context, graph, idle == 0 ? 0 : temperatureUs, schedule);
      us = std::min(us, record(plan));
      if (us < leastUs * (1 - 1e-9)) {
        leastUs = us;
        idle = -1;
      }
      adjustPrices();
      steps += 64;
    }
    count(plan, -1);
  }

  const Problem &problem;
  llvm::ArrayRef<WeightedGraph> graphs;
  const LocalSearchOptions &options;
  LimitPrices firstPrices;
  LimitPrices prices;
  std::vector<std::array<PenaltySteps, 3>> penaltySteps;
  /// What moving one op typically changes.
  double moveUs = 0;
  LimitExcess excess;
  Random random;
  uint64_t steps = 0;
  MoveContext context;
  size_t freshStarts = 0;
  std::optional<Schedules> best;
  double bestUs = INFINITY;
  uint64_t workAtBest = 0;
};

} // namespace

LocalSearchResult localSearch(const Problem &problem, llvm::ArrayRef<WeightedGraph> graphs,
                              llvm::ArrayRef<Schedules> starts, const LocalSearchOptions &options) {
  return LocalSearch(problem, graphs, options).run(starts);
}

} // namespace tac::search
