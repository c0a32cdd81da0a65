#include "partitioner/planning/simplest_plan.h"

#include "partitioner/planning/budgeted_solver.h"
#include "partitioner/search/verifier.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace tac {
namespace {

using namespace search;

/// By device, a number of partitions. That of the host stays 0.
using Counts = PerDevice<uint32_t>;

Counts countsOf(const Problem &problem, const Schedules &schedules) {
  Counts counts(problem.devices.size());
  for (const Schedule &schedule : schedules)
    for (const Partition &partition : schedule)
      counts[partition.device] += partition.device == host ? 0 : 1;
  return counts;
}

uint32_t offloadedPartitions(const Schedules &schedules) {
  size_t count = 0;
  for (const Schedule &schedule : schedules)
    count += schedule.size() - std::ranges::count(schedule, host, &Partition::device);
  return count;
}

/// Sums of the same times in another order differ in their last digits.
double withRounding(double us) { return us * (1 + 1e-9); }

class Simplifier {
public:
  Simplifier(const Problem &problem, const Solution &fastest, const SimplicityOptions &options,
             StockTest stockFollows, Alternative start)
      : best(std::move(start)), problem(problem), graphs(fastest.topologies),
        mostUs(options.mostUs), solver(options.search, options.budget), stockFollows(stockFollows) {
  }

  absl::Status run() {
    const uint32_t fastestCount = best.partitions;
    dropPartitions();
    // Only a plan without partitions is simpler than this.
    if (fastestCount == 1 && best.stockFollows)
      return absl::OkStatus();
    tryStockDelegates();
    const uint32_t triedCount = best.partitions;
    // A plan without partitions would have been found by now. The first probe is the highest, as
    // it often shows that nothing is left to gain.
    uint32_t low = 1;
    uint32_t high = std::min(best.partitions, fastestCount - 1);
    for (uint32_t most = high; low <= high && solver.hasBudget(); most = (low + high) / 2) {
      TAC_RETURN_IF_ERROR(solveWithin(most, Counts(problem.devices.size()), highestCounts()));
      if (best.partitions <= most)
        high = best.partitions - 1;
      else
        low = most + 1;
    }
    if (best.partitions < triedCount)
      tryStockDelegates();
    return absl::OkStatus();
  }

  Alternative best;

private:
  void offer(Schedules schedules) {
    Alternative own{.partitions = offloadedPartitions(schedules)};
    for (const auto [topology, schedule] : llvm::zip(graphs, schedules))
      own.predictedUs += topology.graph->runs * latencyUs(problem, topology, schedule);
    if (own.predictedUs > mostUs || own.partitions > best.partitions ||
        !verifyPartitions(problem, schedules).ok())
      return;
    own.stockFollows = stockFollows(schedules);
    own.schedules = std::move(schedules);
    if (own.isSimplerThan(best) ||
        (!best.isSimplerThan(own) && withRounding(own.predictedUs) < best.predictedUs))
      best = std::move(own);
  }

  /// What a partition saves does not depend on the others, so those that save least go to the host.
  void dropPartitions() {
    std::vector<std::tuple<double, size_t, size_t>> savings;
    for (const auto [graph, topology, schedule] : llvm::enumerate(graphs, best.schedules)) {
      const std::vector<CostBreakdown> costs = partitionCosts(problem, topology, schedule);
      for (const auto [index, partition, cost] : llvm::enumerate(schedule, costs)) {
        double hostUs = 0;
        for (const int op : partition.ops)
          hostUs += topology.graph->ops[op].costUs[host].value_or(INFINITY);
        if (partition.device != host && !std::isinf(hostUs))
          savings.emplace_back(topology.graph->runs * (hostUs - cost.totalUs), graph, index);
      }
    }
    llvm::sort(savings);
    if (savings.empty() || best.predictedUs + std::get<0>(savings.front()) > mostUs)
      return;
    Schedules schedules = best.schedules;
    for (double us = best.predictedUs; const auto &[savedUs, graph, index] : savings) {
      us += savedUs;
      if (us <= mostUs)
        schedules[graph][index].device = host;
    }
    for (auto [topology, schedule] : llvm::zip(graphs, schedules)) {
      search::Assignment assignment{
          .partitionOfOp = std::vector(topology.opCount(), search::Assignment::onHost)};
      for (const Partition &partition : schedule) {
        if (partition.device == host)
          continue;
        for (const int op : partition.ops)
          assignment.partitionOfOp[op] = static_cast<int>(assignment.deviceOfPartition.size());
        assignment.deviceOfPartition.push_back(partition.device);
      }
      schedule = scheduleOf(topology, assignment);
    }
    offer(std::move(schedules));
  }

  /// Each delegate with its default options, and with as many partitions as the best plan has.
  void tryStockDelegates() {
    for (int device = host + 1; device < problem.deviceCount() && best.partitions > 0; ++device) {
      const uint32_t usual = problem.devices[device].delegateMaxPartitions;
      Counts counts = {usual, 1, best.partitions};
      // The option holds for each graph.
      counts.push_back(std::max<uint32_t>(1, best.partitions / graphs.size()));
      dropRepeats(counts);
      for (const uint32_t count : counts)
        if (DelegateResult result = applyDelegate(problem, graphs, device, count);
            !result.failure && result.wrongOps.empty() && result.latencyUs <= mostUs)
          offer(std::move(result.schedules));
    }
  }

  Counts highestCounts() const {
    Counts counts = {0};
    for (const Device &device : llvm::drop_begin(problem.devices))
      counts.push_back(device.maxPartitions.value_or(UINT32_MAX));
    return counts;
  }

  /// Offers the fastest plan with at most `most` partitions in all. The search limits only each
  /// device's number, so this branches on how the devices share them: from `low` to `high` each.
  absl::Status solveWithin(uint32_t most, const Counts &low, Counts high) {
    const uint32_t spare = most - llvm::sum_of(low);
    for (auto [least, own] : llvm::zip(low, high))
      own = std::min(own, least + spare);
    if (!solved.contains(high) && !solver.hasBudget())
      return absl::OkStatus();
    TAC_ASSIGN_OR_RETURN(const Outcome outcome, solveUnder(high));
    const double toBeatUs = best.partitions == most ? best.predictedUs : mostUs;
    if (outcome.predictedUs > toBeatUs || llvm::sum_of(outcome.counts) <= most)
      return absl::OkStatus();

    const int device =
        std::ranges::max(llvm::to_vector(llvm::seq(problem.deviceCount())), {},
                         [&](int own) { return int64_t{outcome.counts[own]} - low[own]; });
    const uint32_t middle = (low[device] + outcome.counts[device] - 1) / 2;
    Counts raised = low;
    raised[device] = middle + 1;
    TAC_RETURN_IF_ERROR(solveWithin(most, raised, high));
    high[device] = middle;
    return solveWithin(most, low, high);
  }

  struct Outcome {
    Counts counts;
    double predictedUs = INFINITY;
  };

  absl::StatusOr<Outcome> solveUnder(const Counts &limits) {
    const auto [known, isNew] = solved.try_emplace(limits);
    if (!isNew)
      return known->second;
    if (!limited)
      limited = problem;
    for (auto [device, limit] : llvm::drop_begin(llvm::zip(limited->devices, limits)))
      device.maxPartitions = limit;
    TAC_ASSIGN_OR_RETURN(const auto solution, solver.solve(*limited, Strategy::Best));
    if (solution) {
      Schedules schedules = schedulesOf(solution->plan);
      known->second = {countsOf(problem, schedules), solution->plan.predictedUs};
      offer(std::move(schedules));
    }
    return known->second;
  }

  const Problem &problem;
  llvm::ArrayRef<Topology> graphs;
  double mostUs;
  BudgetedSolver solver;
  StockTest stockFollows;
  /// `problem`, with other limits on partitions.
  std::optional<Problem> limited;
  /// By those limits.
  std::map<Counts, Outcome> solved;
};

} // namespace

Schedules schedulesOf(const Plan &plan) {
  const auto schedules = llvm::map_range(plan.graphs, std::mem_fn(&GraphPlan::partitions));
  return {schedules.begin(), schedules.end()};
}

Alternative alternativeOf(const Solution &solution, StockTest stockFollows) {
  Alternative own{schedulesOf(solution.plan), solution.plan.predictedUs};
  own.partitions = offloadedPartitions(own.schedules);
  own.stockFollows = own.partitions == 0 || stockFollows(own.schedules);
  return own;
}

SimplicityOptions simplicityOptionsFor(const v1::PartitionOptions &given, const Solution &fastest,
                                       SolveOptions search) {
  const auto within = [&](double share) {
    return withRounding(fastest.plan.predictedUs * (1 + share));
  };
  if (constexpr double budget = 4e7; given.has_simplest_within())
    return {within(given.simplest_within()), std::move(search), budget};

  // Enough to include a plan over which the fastest saves a tenth, which is within the error of
  // most predictions.
  constexpr double closeShare = 0.15;
  // The search runs again only on graphs of ordinary size, and stops early on hard ones.
  constexpr int mostOps = 2000;
  constexpr double budget = 1e5;
  constexpr double effort = 0.002;
  const int ops =
      llvm::sum_of(llvm::map_range(fastest.topologies, std::mem_fn(&Topology::opCount)));
  search.effort = std::min(search.effort, effort);
  return {within(closeShare), std::move(search), ops <= mostOps ? budget : 0};
}

absl::StatusOr<std::optional<Alternative>> simplerPlan(const Problem &problem,
                                                       const Solution &fastest,
                                                       const SimplicityOptions &options,
                                                       StockTest stockFollows) {
  if (fastest.strategy != Strategy::Best)
    return std::nullopt;
  Alternative start = alternativeOf(fastest, stockFollows);
  if (start.partitions == 0)
    return std::nullopt;
  const Alternative toBeat{.partitions = start.partitions, .stockFollows = start.stockFollows};
  Simplifier simplifier(problem, fastest, options, stockFollows, std::move(start));
  TAC_RETURN_IF_ERROR(simplifier.run());
  if (!simplifier.best.isSimplerThan(toBeat))
    return std::nullopt;
  return std::move(simplifier.best);
}

absl::StatusOr<Solution> solutionWith(const Problem &problem, const Alternative &chosen,
                                      const Solution &fastest, const SolveOptions &options) {
  TAC_ASSIGN_OR_RETURN(Solution solution, evaluate(problem, chosen.schedules, options));
  solution.strategy = Strategy::Applied;
  solution.latenciesUs = fastest.latenciesUs;
  // `fastest` may have had more choices than `problem` leaves, such as where the state is kept.
  Plan &plan = solution.plan;
  plan.optimal &= plan.predictedUs <= withRounding(fastest.plan.lowerBoundUs);
  if (!plan.optimal)
    plan.lowerBoundUs = std::min(plan.lowerBoundUs, fastest.plan.lowerBoundUs);
  return solution;
}

v1::Plan::Alternative toMessage(const Problem &problem, const Alternative &alternative) {
  v1::Plan::Alternative message;
  message.set_predicted_us(alternative.predictedUs);
  message.set_partitions(alternative.partitions);
  message.set_stock_follows(alternative.stockFollows);
  for (const auto [device, count] :
       llvm::zip(problem.devices, countsOf(problem, alternative.schedules)))
    if (count > 0)
      message.add_devices(device.name);
  return message;
}

void Alternatives::addTo(v1::Plan &plan) const {
  if (simpler)
    *plan.mutable_simpler() = *simpler;
  if (!fastest)
    return;
  for (v1::Plan::Baseline &baseline : *plan.mutable_baselines())
    if (baseline.strategy() == plan.strategy())
      baseline.set_strategy("simplest");
  plan.set_strategy("simplest");
  *plan.mutable_fastest() = *fastest;
}

} // namespace tac
