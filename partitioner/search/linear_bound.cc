#include "partitioner/search/linear_bound.h"

#include "partitioner/search/graph_program.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <map>

namespace tac::search {
namespace {

/// The row that limits a device's bytes, as a share of all that it could hold.
struct MemoryRow {
  /// -1 if the limit cannot be reached.
  int row = -1;
  double totalBytes = 0;
};

MemoryRow addMemory(const Problem &problem, llvm::ArrayRef<WeightedGraph> graphs,
                    llvm::ArrayRef<GraphProgram> parts, int device, LinearProgram &program) {
  std::map<int, std::vector<Sum>> readers;
  double gainUs = 0;
  for (const auto [graph, part] : llvm::zip(graphs, parts))
    for (const auto [index, op] : llvm::enumerate(graph.topology->graph->ops)) {
      if (!op.runsOn(device))
        continue;
      gainUs += graph.weight * std::abs(op.costUs[host].value_or(0) - *op.costUs[device]);
      for (const int weight : op.weights)
        readers[weight].push_back(part.shareOf(static_cast<int>(index), device));
    }
  double totalBytes = 0;
  for (const auto &[weight, shares] : readers)
    totalBytes += static_cast<double>(problem.weightBytes[weight]);
  const auto mostBytes = static_cast<double>(*problem.devices[device].memoryBytes);
  if (totalBytes <= mostBytes)
    return {};

  Sum sum;
  for (const auto &[weight, shares] : readers) {
    const double part = static_cast<double>(problem.weightBytes[weight]) / totalBytes;
    const int held = program.addVariable(0);
    sum.push_back({held, -part});
    for (const Sum &share : shares)
      program.addRow(minus({{held}}, share), 0,
                     gainUs * part / std::sqrt(static_cast<double>(shares.size())));
  }
  return {program.addRow(sum, -mostBytes / totalBytes, gainUs), totalBytes};
}

double slowestUs(const Problem &problem, llvm::ArrayRef<WeightedGraph> graphs) {
  double total = 0;
  for (const auto &[topology, weight] : graphs)
    for (const Op &op : topology->graph->ops) {
      double slowest = 0;
      for (int device = 0; device < problem.deviceCount(); ++device) {
        if (!op.runsOn(device))
          continue;
        double us = *op.costUs[device] + problem.devices[device].launchUs;
        for (const int tensor : op.inputs)
          us += topology->graph->tensors[tensor].uploadUs[device];
        for (const int tensor : op.outputs)
          us += topology->graph->tensors[tensor].downloadUs[device];
        slowest = std::max(slowest, us);
      }
      total += weight * slowest;
    }
  return total;
}

} // namespace

LinearBound linearBound(const Problem &problem, llvm::ArrayRef<WeightedGraph> graphs,
                        size_t mostPaths, LinearProgram::Options options) {
  LinearProgram program;
  std::vector<GraphProgram> parts;
  for (const WeightedGraph &graph : graphs)
    parts.emplace_back(problem, graph, mostPaths, program);

  PerDevice<int> partitionRows(problem.devices.size(), -1);
  PerDevice<MemoryRow> memoryRows(problem.devices.size());
  for (int device = host + 1; device < problem.deviceCount(); ++device) {
    const Device &own = problem.devices[device];
    Sum partitions;
    for (GraphProgram &part : parts)
      partitions.append(part.addLaunches(device));
    if (own.maxPartitions)
      partitionRows[device] = program.addRow(
          minus({}, partitions), -static_cast<double>(*own.maxPartitions), own.launchUs);
    if (own.memoryBytes)
      memoryRows[device] = addMemory(problem, graphs, parts, device, program);
  }

  // A bound above the latency of every plan, whatever its limits, proves that none meets them.
  const double impossibleUs = 1 + (2 * slowestUs(problem, graphs));
  options.enough = std::min(options.enough, impossibleUs);
  const LinearProgram::Result solved = program.solve(options);
  LinearBound result{.boundUs = solved.bound >= impossibleUs ? INFINITY : solved.bound,
                     .work = solved.work};
  for (const auto [partitions, memory] : llvm::zip(partitionRows, memoryRows))
    result.prices.push_back(
        {.partitionUs = partitions < 0 ? 0 : solved.duals[partitions],
         .byteUs = memory.row < 0 ? 0 : solved.duals[memory.row] / memory.totalBytes});
  for (const GraphProgram &part : parts) {
    result.devices.push_back(part.likeliestDevices(solved.values));
    result.hasMorePaths |= part.hasMorePaths();
  }
  return result;
}

} // namespace tac::search
