#include "partitioner/search/partition_moves.h"

#include "partitioner/search/cutting.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::search {
namespace {

/// Bounds the memory of a cut: its quota times its ops.
constexpr size_t mostQuotaCells = 2'000'000;

/// Which ready ops a new order takes before any other.
enum class Grouping : std::uint8_t {
  /// Those of one old partition, so the old cuts remain possible.
  SamePartition,
  /// Those that were on one device, which joins partitions that need not be apart.
  SameDevice,
  /// All that one accelerator can run, which needs the fewest partitions.
  SameSupport,
  /// Those that one device can run, or those that it cannot, wherever they were.
  OneDevice,
  None,
};

class Recutting {
public:
  Recutting(const MoveContext &context, const WeightedGraph &weighted)
      : context(context), random(context.random), topology(*weighted.topology),
        graph(*topology.graph), weight(weighted.weight), cutting(context, weighted),
        partitionOf(graph.ops.size(), -1), waiting(graph.ops.size()),
        lastPresentIn(graph.tensors.size(), -1) {}

  /// Returns the partitions that take the place of `old`, which may be the same.
  Schedule run(llvm::ArrayRef<Partition> old, double allowedUs, bool wantsQuota) {
    firstOld = partitionCount;
    const double oldUs = latencyUs(old) + context.excess.penaltyUs();
    const std::vector<int> order = reorder(old);
    count(old, -1);
    Schedule fresh =
        cutting.cut(order, drawPrices(), wantsQuota ? drawQuota(order.size()) : Cutting::Quota());
    count(fresh, 1);
    if (!fresh.empty() && latencyUs(fresh) + context.excess.penaltyUs() <= oldUs + allowedUs)
      return fresh;
    count(fresh, -1);
    count(old, 1);
    return old;
  }

private:
  void count(llvm::ArrayRef<Partition> partitions, int change) {
    for (const Partition &partition : partitions)
      context.excess.countPartition(graph, partition, change);
  }

  /// Gives each partition a new number in `partitionOf`.
  double latencyUs(llvm::ArrayRef<Partition> partitions) {
    double us = 0;
    for (const Partition &partition : partitions) {
      const int number = partitionCount++;
      const int device = partition.device;
      for (const int op : partition.ops) {
        partitionOf[op] = number;
        us += *graph.ops[op].costUs[device];
      }
      context.steps += 4 + (2 * partition.ops.size());
      if (device != host)
        us += context.problem.devices[device].launchUs + transfersUs(partition, number);
    }
    return weight * us;
  }

  double transfersUs(const Partition &partition, int number) {
    double us = 0;
    const auto isElsewhere = [&](int reader) { return partitionOf[reader] != number; };
    for (const int op : partition.ops) {
      for (const int tensor : graph.ops[op].inputs)
        if (std::exchange(lastPresentIn[tensor], number) != number)
          us += graph.tensors[tensor].uploadUs[partition.device];
      for (const int tensor : graph.ops[op].outputs) {
        lastPresentIn[tensor] = number;
        if (topology.isOutput[tensor] || llvm::any_of(topology.consumers[tensor], isElsewhere))
          us += graph.tensors[tensor].downloadUs[partition.device];
      }
    }
    return us;
  }

  /// A penalty starts only at its limit, which no one price expresses. So the prices vary.
  LimitPrices drawPrices() {
    LimitPrices prices;
    const auto share = [&] { return std::clamp((2 * random.share()) - 0.5, 0.0, 1.0); };
    for (int device = 0; device < context.problem.deviceCount(); ++device) {
      LimitPrice &price = prices.emplace_back(context.excess.priceOf(device));
      price.partitionUs *= share();
      price.byteUs *= share();
    }
    return prices;
  }

  /// One device gets exactly the partitions that the rest of the plan leaves it. No
  /// price can choose among partitions that gain about the same, as those of repeated layers do.
  Cutting::Quota drawQuota(size_t opCount) {
    PerDevice<int> limited;
    for (int device = host + 1; device < context.problem.deviceCount(); ++device)
      if (context.problem.devices[device].maxPartitions)
        limited.push_back(device);
    if (limited.empty())
      return {};
    const int device = random.among(limited);
    const int64_t left =
        *context.problem.devices[device].maxPartitions - context.excess.partitionsOn(device);
    // A large quota is slow, so it is taken less often.
    if (left < 0 || std::cmp_greater(left, opCount) || left * opCount > mostQuotaCells ||
        !random.oneIn(1 + (left / 32)))
      return {};
    return {device, static_cast<int>(left)};
  }

  bool isOld(int op) const { return partitionOf[op] >= firstOld; }

  /// Whether `op` goes with `leader`, the op that started the current group.
  bool goesWith(int op, int leader, Grouping grouping, llvm::ArrayRef<Partition> old) const {
    const int device = old[partitionOf[leader] - firstOld].device;
    if (grouping == Grouping::OneDevice)
      return graph.ops[op].runsOn(focus) == graph.ops[leader].runsOn(focus);
    if (grouping == Grouping::None || partitionOf[op] == partitionOf[leader])
      return true;
    if (grouping == Grouping::SameSupport && device != host)
      return graph.ops[op].runsOn(device);
    return grouping != Grouping::SamePartition && old[partitionOf[op] - firstOld].device == device;
  }

  /// A random running order, built from either end, and mostly one branch at a time.
  std::vector<int> reorder(llvm::ArrayRef<Partition> old) {
    const auto grouping = static_cast<Grouping>(random.oneIn(3) ? 0 : random.below(5));
    focus = 1 + static_cast<int>(random.below(context.problem.devices.size() - 1));
    const bool isBackward = random.oneIn(2);
    const size_t branchLength = random.scaleUpTo(256);
    const auto &behind = isBackward ? topology.successors : topology.predecessors;
    const auto &ahead = isBackward ? topology.predecessors : topology.successors;
    std::vector<int> order;
    std::vector<int> ready;
    std::vector<int> postponed;
    for (const Partition &partition : old)
      for (const int op : partition.ops) {
        waiting[op] = llvm::count_if(behind[op], [&](int other) { return isOld(other); });
        context.steps += 4 + ((behind[op].size() + ahead[op].size()) / 4);
        if (waiting[op] == 0)
          postponed.push_back(op);
      }
    while (!postponed.empty()) {
      const int leader = leaderAmong(postponed, grouping, isBackward);
      context.steps += postponed.size();
      std::swap(ready, postponed);
      for (bool hasChoice = true; !ready.empty();) {
        if (hasChoice || random.oneIn(branchLength))
          std::swap(ready.back(), ready[random.below(ready.size())]);
        const int op = ready.back();
        ready.pop_back();
        hasChoice = false;
        if (!goesWith(op, leader, grouping, old)) {
          postponed.push_back(op);
          continue;
        }
        order.push_back(op);
        release(ahead[op], ready);
      }
    }
    if (isBackward)
      std::ranges::reverse(order);
    return order;
  }

  /// Mostly an op of the partition that was next.
  int leaderAmong(llvm::ArrayRef<int> ops, Grouping grouping, bool isBackward) {
    if (grouping != Grouping::SamePartition && random.oneIn(4))
      return random.among(ops);
    return *std::ranges::min_element(
        ops, {}, [&](int op) { return isBackward ? -partitionOf[op] : partitionOf[op]; });
  }

  /// Adds those of `ops` that wait for nothing more, in random order.
  void release(llvm::ArrayRef<int> ops, std::vector<int> &ready) {
    const size_t first = ready.size();
    for (const int op : ops)
      if (isOld(op) && --waiting[op] == 0) {
        ready.push_back(op);
        if (ready.size() > first + 1)
          std::swap(ready.back(), ready[first + random.below(ready.size() - first)]);
      }
  }

  const MoveContext &context;
  Random &random;
  const Topology &topology;
  const Graph &graph;
  double weight;
  Cutting cutting;
  /// By op. Numbers only grow, so those from `firstOld` on are of the partitions being replaced.
  std::vector<int> partitionOf;
  int partitionCount = 0;
  int firstOld = 0;
  /// The device of `Grouping::OneDevice`.
  int focus = host;
  std::vector<int64_t> waiting;
  std::vector<int> lastPresentIn;
};

} // namespace

void recutWhole(const MoveContext &context, const WeightedGraph &graph, Schedule &schedule) {
  schedule = Recutting(context, graph).run(schedule, 0, /*wantsQuota=*/true);
}

void recutPartitions(const MoveContext &context, const WeightedGraph &graph, double temperatureUs,
                     Schedule &schedule) {
  Random &random = context.random;
  std::vector<Schedule> stretches;
  std::vector<size_t> turns;
  const size_t mostTaken = 2 + random.scaleUpTo(2 * (schedule.size() + 1));
  size_t wanted = 0;
  for (Partition &partition : schedule) {
    if (stretches.empty() || stretches.back().size() == wanted) {
      // In running order, the first stretches would always be those that give way to a limit.
      turns.push_back(stretches.size());
      std::swap(turns.back(), turns[random.below(turns.size())]);
      stretches.emplace_back();
      wanted = 1 + random.below(mostTaken);
    }
    stretches.back().push_back(std::move(partition));
  }

  Recutting recutting(context, graph);
  for (const size_t turn : turns)
    stretches[turn] =
        recutting.run(stretches[turn], temperatureUs * random.share(), random.oneIn(4));

  schedule.clear();
  for (Schedule &stretch : stretches)
    for (Partition &partition : stretch)
      if (!schedule.empty() && schedule.back().device == host && partition.device == host)
        llvm::append_range(schedule.back().ops, partition.ops);
      else
        schedule.push_back(std::move(partition));
}

} // namespace tac::search
