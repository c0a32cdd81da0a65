#include "partitioner/search/cutting.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::search {
namespace {

/// Past this many candidates for a partition's start, every other one is dropped.
constexpr size_t mostStarts = 128;

} // namespace

Cutting::Cutting(const MoveContext &context, const WeightedGraph &graph)
    : context(context), topology(*graph.topology), graph(*topology.graph), weight(graph.weight),
      ranks(topology.opCount(), -1), lastUses(topology.producer.size(), -1),
      readCounts(topology.producer.size()) {
  if (llvm::any_of(context.problem.devices, [](const Device &d) { return d.memoryBytes; }))
    lastWeightUses.assign(context.problem.weightBytes.size(), -1);
}

/// What the op costs as the first of a partition. Fills `savings`.
double Cutting::addedUs(int op, int device, const LimitPrice &price) {
  savings.clear();
  double us = weight * *graph.ops[op].costUs[device];
  for (const int tensor : graph.ops[op].outputs)
    if (topology.isOutput[tensor] || !topology.consumers[tensor].empty())
      us += weight * graph.tensors[tensor].downloadUs[device];
  for (const int tensor : graph.ops[op].inputs) {
    savings.push_back({lastUses[tensor], weight * graph.tensors[tensor].uploadUs[device]});
    us += savings.back().us;
    if (topology.producer[tensor] >= 0 && !topology.isOutput[tensor] &&
        readCounts[tensor] + 1 == topology.consumers[tensor].size())
      savings.push_back(
          {ranks[topology.producer[tensor]], weight * graph.tensors[tensor].downloadUs[device]});
  }
  if (price.byteUs > 0 && context.problem.devices[device].memoryBytes)
    for (const int held : graph.ops[op].weights)
      if (!context.excess.holds(device, held)) {
        savings.push_back({lastWeightUses[held],
                           price.byteUs * static_cast<double>(context.problem.weightBytes[held])});
        us += savings.back().us;
      }
  return us;
}

/// Adds the op to each open partition of the device, and to a new one that costs `startUs` so far.
void Cutting::grow(int op, int device, double startUs, double opUs, OpenStarts &open) {
  std::vector<Start> &starts = open.starts;
  const int rank = ranks[op];
  // An earlier start has every saving of a later one, but may run into another group sooner.
  if (starts.empty() || startUs < starts.back().us || open.groupRank == rank - 1)
    starts.push_back({rank, startUs});
  if (const std::optional<int32_t> group = graph.ops[op].groupOn(device)) {
    if (*group != open.group)
      std::erase_if(starts, [&](const Start &start) { return start.rank <= open.groupRank; });
    open.groupRank = rank;
    open.group = *group;
  }
  if (starts.empty())
    starts.push_back({rank, startUs});
  if (starts.size() > mostStarts) {
    for (size_t index = 1; index <= mostStarts / 2; ++index)
      starts[index] = starts[2 * index];
    starts.resize((mostStarts / 2) + 1);
  }

  for (Start &start : starts)
    start.us += opUs;
  for (const Saving &saving : savings)
    for (size_t index = 0; index < starts.size() && starts[index].rank <= saving.rank; ++index)
      starts[index].us -= saving.us;
  context.steps += 2 + savings.size() + (starts.size() / 3);
}

/// With a `rank` of -1, undoes it.
void Cutting::markReads(int op, int rank) {
  for (const int tensor : graph.ops[op].inputs) {
    lastUses[tensor] = rank;
    readCounts[tensor] = rank < 0 ? 0 : readCounts[tensor] + 1;
  }
  for (const int tensor : graph.ops[op].outputs)
    lastUses[tensor] = rank;
  if (!lastWeightUses.empty())
    for (const int held : graph.ops[op].weights)
      lastWeightUses[held] = rank;
}

void Cutting::place(int op, int device, const LimitPrice &price, bool hasQuota) {
  if (!graph.ops[op].runsOn(device)) {
    for (Level &level : levels)
      level.open[device].starts.clear();
    return;
  }
  const Device &own = context.problem.devices[device];
  const int rank = ranks[op];
  const double opUs = addedUs(op, device, price);
  const double launchUs = (weight * own.launchUs) + (hasQuota ? 0 : price.partitionUs);
  const size_t used = hasQuota ? 1 : 0;
  for (size_t index = used; index < levels.size(); ++index) {
    Level &level = levels[index];
    grow(op, device, levels[index - used].cuts[rank].us + launchUs, opUs, level.open[device]);
    for (const Start &start : level.open[device].starts) {
      const double missing = static_cast<double>(own.minOps) - (rank + 1 - start.rank);
      const double us = start.us + (std::max(0.0, missing) * price.missingOpUs);
      if (us < level.cuts[rank + 1].us)
        level.cuts[rank + 1] = {us, start.rank, device};
    }
  }
}

Schedule Cutting::cheapest(llvm::ArrayRef<int> order, Quota quota) const {
  Schedule schedule;
  if (std::isinf(levels.back().cuts.back().us))
    return schedule;
  for (size_t end = order.size(); end > 0;) {
    const std::vector<Cut> &cuts = levels[quota.count].cuts;
    const int device = cuts[end].device;
    size_t start = cuts[end].start;
    while (device == host && start > 0 && cuts[start].device == host)
      --start;
    quota.count -= device != host && device == quota.device ? 1 : 0;
    schedule.push_back({device, order.slice(start, end - start)});
    end = start;
  }
  std::ranges::reverse(schedule);
  return schedule;
}

Schedule Cutting::cut(llvm::ArrayRef<int> order, const LimitPrices &prices, Quota quota) {
  levels.resize(quota.count + 1);
  for (Level &level : levels) {
    level.cuts.assign(order.size() + 1, {});
    level.cuts[0].us = 0;
    level.open.assign(context.problem.devices.size(), {});
  }
  for (int rank = 0; std::cmp_less(rank, order.size()); ++rank) {
    const int op = order[rank];
    ranks[op] = rank;
    if (const std::optional<double> us = graph.ops[op].costUs[host])
      for (Level &level : levels)
        level.cuts[rank + 1] = {level.cuts[rank].us + (weight * *us), rank, host};
    for (int device = host + 1; device < context.problem.deviceCount(); ++device)
      place(op, device, prices[device], device == quota.device);
    markReads(op, rank);
  }
  for (const int op : order) {
    ranks[op] = -1;
    markReads(op, -1);
  }
  return cheapest(order, quota);
}

} // namespace tac::search
