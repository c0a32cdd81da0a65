#include "partitioner/search/lagrangian.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

constexpr int mostRounds = 16;

/// Looks for the price at which the use of a limit meets it, by steps that halve once it is passed.
class PriceSearch {
public:
  /// `firstUs` is tried if a price of 0 is too low.
  double next(double us, bool isTooLow, double firstUs) {
    if (us == 0)
      return isTooLow ? firstUs : 0;
    hasTurned |= wasTooLow.value_or(isTooLow) != isTooLow;
    wasTooLow = isTooLow;
    factor = hasTurned ? std::sqrt(factor) : factor;
    return isTooLow ? us * factor : us / factor;
  }

private:
  double factor = 2;
  std::optional<bool> wasTooLow;
  bool hasTurned = false;
};

class Lagrangian {
public:
  Lagrangian(const Problem &problem, llvm::ArrayRef<SearchGraph> graphs, const BeamOptions &options)
      : problem(problem), graphs(graphs), options(options), prices(options.prices),
        readers(problem.weightBytes.size()), searches(problem.devices.size()) {
    prices.resize(problem.devices.size());
    for (const SearchGraph &graph : graphs)
      for (const Op &op : graph.topology.graph->ops)
        for (const int weight : op.weights)
          ++readers[weight];
  }

  LagrangianResult run() {
    for (int round = 0; round < mostRounds && result.work < options.mostWork &&
                        result.boundUs < options.upperBoundUs;
         ++round) {
      std::optional<Schedules> plan = solvePriced();
      if (!plan)
        break;
      const bool isWithin = adjustPrices(*plan);
      (isWithin ? result.within : result.beyond) = std::move(plan);
    }
    return std::move(result);
  }

private:
  /// A weight is shared equally among its readers, so a device's ops never add up to more bytes
  /// than it holds.
  double bytesOf(const Op &op) const {
    double bytes = 0;
    for (const int weight : op.weights)
      bytes += static_cast<double>(problem.weightBytes[weight]) / readers[weight];
    return bytes;
  }

  /// Nothing couples the graphs here, so each is searched alone.
  BeamResult searchPriced(const SearchGraph &searched) const {
    Problem priced{.devices = problem.devices};
    for (auto [device, price] : llvm::zip(priced.devices, prices))
      device.launchUs += price.partitionUs / searched.weight;
    Graph graph = *searched.topology.graph;
    for (Op &op : graph.ops)
      for (auto [us, price] : llvm::zip(op.costUs, prices))
        if (us)
          *us += price.byteUs * bytesOf(op) / searched.weight;
    Topology topology = searched.topology;
    topology.graph = &graph;
    const Relaxation relaxation(priced, topology);
    return beamSearch(priced, SearchGraph{topology, relaxation, searched.order, searched.weight},
                      {.width = options.width,
                       .upperBoundUs = INFINITY,
                       .enforceLimits = false,
                       .mostWork = options.mostWork / 2,
                       .isCancelled = options.isCancelled});
  }

  std::optional<Schedules> solvePriced() {
    Schedules plan;
    double boundUs = 0;
    for (const SearchGraph &graph : graphs) {
      BeamResult found = searchPriced(graph);
      result.work += found.work + (20 * graph.order.size());
      if (!found.schedules)
        return std::nullopt;
      // Large prices cancel below, but their rounding errors do not.
      boundUs += found.lowerBoundUs * (1 - 1e-12);
      plan.push_back(std::move(found.schedules->front()));
    }
    for (const auto [device, price] : llvm::zip(problem.devices, prices))
      boundUs -= (price.partitionUs * device.maxPartitions.value_or(0)) +
                 (price.byteUs * static_cast<double>(device.memoryBytes.value_or(0)));
    if (boundUs > result.boundUs)
      std::tie(result.boundUs, result.prices) = std::tie(boundUs, prices);
    return plan;
  }

  /// Returns whether the plan is within the limits that have prices.
  bool adjustPrices(const Schedules &plan) {
    PerDevice<uint32_t> partitions(problem.devices.size());
    PerDevice<double> bytes(problem.devices.size());
    for (const auto [graph, schedule] : llvm::zip(graphs, plan))
      for (const Partition &partition : schedule) {
        ++partitions[partition.device];
        for (const int op : partition.ops)
          bytes[partition.device] += bytesOf(graph.topology.graph->ops[op]);
      }
    bool isWithin = true;
    const double gapUs = std::min(options.upperBoundUs - result.boundUs, result.boundUs);
    for (int index = host + 1; index < problem.deviceCount(); ++index) {
      const Device &device = problem.devices[index];
      const bool hasTooMany = partitions[index] > device.maxPartitions.value_or(UINT32_MAX);
      const bool holdsTooMuch =
          device.memoryBytes && bytes[index] > static_cast<double>(*device.memoryBytes);
      LimitPrice &price = prices[index];
      price.partitionUs = searches[index].first.next(price.partitionUs, hasTooMany,
                                                     gapUs / (1 + partitions[index]));
      price.byteUs =
          searches[index].second.next(price.byteUs, holdsTooMuch, gapUs / (1 + bytes[index]));
      isWithin &= !hasTooMany && !holdsTooMuch;
    }
    return isWithin;
  }

  const Problem &problem;
  llvm::ArrayRef<SearchGraph> graphs;
  const BeamOptions &options;
  LimitPrices prices;
  /// By weight.
  std::vector<int> readers;
  /// By device, for its partitions and for its bytes.
  std::vector<std::pair<PriceSearch, PriceSearch>> searches;
  LagrangianResult result;
};

} // namespace

LagrangianResult lagrangianBound(const Problem &problem, llvm::ArrayRef<SearchGraph> graphs,
                                 const BeamOptions &options) {
  // A graph that never runs would have to pay infinite prices for each run.
  if (llvm::any_of(graphs, [](const SearchGraph &graph) { return graph.weight == 0; }))
    return {};
  return Lagrangian(problem, graphs, options).run();
}

} // namespace tac::search
