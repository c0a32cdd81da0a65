#include "tests/unit/exhaustive.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>
#include <map>
#include <set>

namespace tac::search {
namespace {

using Set = uint32_t;

bool has(Set set, size_t member) { return (set >> member & 1) != 0; }

template <typename List>
Set setOf(const List &members) {
  Set set = 0;
  for (const int member : members)
    set |= 1U << member;
  return set;
}

/// The tensors and weights of some ops, and what they need.
struct Contents {
  Contents(const Graph &graph, Set ops) {
    for (const auto [index, op] : llvm::enumerate(graph.ops)) {
      (has(ops, index) ? read : readElsewhere) |= setOf(op.inputs);
      if (!has(ops, index))
        continue;
      written |= setOf(op.outputs);
      weights |= setOf(op.weights);
      needed |= setOf(op.after);
    }
    for (const auto [index, op] : llvm::enumerate(graph.ops))
      needed |= (setOf(op.outputs) & read) != 0 ? 1U << index : 0;
  }

  Set read = 0;
  Set readElsewhere = 0;
  Set written = 0;
  Set weights = 0;
  Set needed = 0;
};

double partitionUs(const Problem &problem, const Graph &graph, Set ops, const Contents &contents,
                   int device) {
  double us = problem.devices[device].launchUs;
  std::set<int32_t> groups;
  for (const auto [index, op] : llvm::enumerate(graph.ops)) {
    us += has(ops, index) ? op.costUs[device].value_or(INFINITY) : 0;
    if (const auto group = op.groupOn(device); group && has(ops, index))
      groups.insert(*group);
  }
  const Set leaving = contents.written & (contents.readElsewhere | setOf(graph.outputs));
  for (const auto [index, tensor] : llvm::enumerate(graph.tensors))
    us += (has(contents.read & ~contents.written, index) ? tensor.uploadUs[device] : 0) +
          (has(leaving, index) ? tensor.downloadUs[device] : 0);
  const bool isTooSmall = std::cmp_less(std::popcount(ops), problem.devices[device].minOps);
  return groups.size() > 1 || isTooSmall ? INFINITY : us;
}

class Exhaustive {
public:
  /// By device: the partitions used, and the weights held.
  using Use = std::vector<std::pair<uint32_t, Set>>;

  explicit Exhaustive(const Problem &problem) : problem(problem) {}

  double rest(size_t graphIndex, Set done, const Use &use) {
    if (graphIndex == problem.graphs.size())
      return 0;
    const Graph &graph = problem.graphs[graphIndex];
    const Set left = ((1U << graph.ops.size()) - 1) & ~done;
    if (left == 0)
      return rest(graphIndex + 1, 0, use);
    const auto [known, isNew] = memo.try_emplace({graphIndex, done, use}, INFINITY);
    for (Set ops = left; isNew && ops != 0; ops = (ops - 1) & left) {
      const Contents contents(graph, ops);
      for (int device = 0; device < problem.deviceCount() && (contents.needed & left & ~ops) == 0;
           ++device) {
        const double us = partitionUs(problem, graph, ops, contents, device);
        if (Use next = use; std::isfinite(us) && admit(next, device, contents.weights))
          known->second =
              std::min(known->second, (graph.runs * us) + rest(graphIndex, done | ops, next));
      }
    }
    return known->second;
  }

private:
  bool admit(Use &use, int index, Set weights) const {
    const Device &device = problem.devices[index];
    if (device.maxPartitions && ++use[index].first > *device.maxPartitions)
      return false;
    use[index].second |= device.memoryBytes ? weights : 0;
    uint64_t bytes = 0;
    for (const auto [weight, size] : llvm::enumerate(problem.weightBytes))
      bytes += has(use[index].second, weight) ? size : 0;
    return bytes <= device.memoryBytes.value_or(0);
  }

  const Problem &problem;
  std::map<std::tuple<size_t, Set, Use>, double> memo;
};

class Generator {
public:
  explicit Generator(std::mt19937 &random) : random(random) {}

  Problem problem(const ProblemShape &shape) {
    Problem result{.devices = {{.name = "host"}}};
    for (int count = 1 + below(3); count > 0; --count) {
      Device &device = result.devices.emplace_back(
          Device{.name = "device" + std::to_string(count), .launchUs = time(12)});
      if (shape.hasLimits && below(2) == 0)
        device.maxPartitions = below(3);
      if (shape.hasLimits && below(3) == 0)
        device.minOps = 1 + below(3);
      if (shape.hasLimits && below(3) == 0)
        device.memoryBytes = below(20);
    }
    for (int weight = 0; weight < weightCount; ++weight)
      result.weightBytes.push_back(1 + below(9));
    for (int count = 1 + below(shape.mostGraphs); count > 0; --count)
      result.graphs.push_back(graph(result.deviceCount(), 1 + below(shape.mostOps)));
    return result;
  }

private:
  static constexpr int weightCount = 4;

  int below(int limit) { return static_cast<int>(random() % limit); }
  /// Often equal or zero, because ties are where pruning goes wrong.
  double time(int most) { return below(most) * (below(4) == 0 ? 1.37 : 1); }

  int addTensor(Graph &graph, int devices) {
    Tensor &tensor = graph.tensors.emplace_back(Tensor{{0}, {0}});
    for (int device = 1; device < devices; ++device) {
      tensor.uploadUs.push_back(time(8));
      tensor.downloadUs.push_back(time(8));
    }
    if (below(4) == 0)
      graph.outputs.push_back(static_cast<int>(graph.tensors.size()) - 1);
    return static_cast<int>(graph.tensors.size()) - 1;
  }

  void setCosts(Op &op, int devices) {
    op.costUs.resize(devices);
    op.group.resize(devices);
    for (int device = 0; device < devices; ++device) {
      if (below(device == host ? 12 : 4) != 0)
        op.costUs[device] = time(device == host ? 50 : 20);
      if (below(5) == 0)
        op.group[device] = below(2);
    }
    if (llvm::none_of(op.costUs, [](std::optional<double> us) { return us.has_value(); }))
      op.costUs[below(devices)] = time(20);
  }

  Graph graph(int devices, int opCount) {
    Graph result{.ops = std::vector<Op>(opCount), .runs = static_cast<double>(below(4))};
    result.runs = below(2) == 0 ? 1 : result.runs;
    std::vector<int> order;
    for (int op = 0; op < opCount; ++op)
      order.insert(order.begin() + below(op + 1), op);
    addTensor(result, devices);
    addTensor(result, devices);
    for (const auto [turn, index] : llvm::enumerate(order)) {
      Op &op = result.ops[index];
      setCosts(op, devices);
      const int tensors = static_cast<int>(result.tensors.size());
      for (int count = below(4); count > 0; --count)
        op.inputs.push_back(tensors - 1 - below(below(2) == 0 ? 2 : tensors));
      for (int count = below(5) == 0 ? below(3) : 1; count > 0; --count)
        op.outputs.push_back(addTensor(result, devices));
      if (turn > 0 && below(4) == 0)
        op.after.push_back(order[below(static_cast<int>(turn))]);
      for (int count = below(3); count > 0; --count)
        op.weights.push_back(below(weightCount));
      dropRepeats(op.inputs);
      dropRepeats(op.weights);
    }
    return result;
  }

  std::mt19937 &random;
};

} // namespace

std::optional<double> exhaustiveLatency(const Problem &problem) {
  const double us = Exhaustive(problem).rest(0, 0, Exhaustive::Use(problem.devices.size()));
  return std::isinf(us) ? std::nullopt : std::optional(us);
}

Problem randomProblem(std::mt19937 &random, const ProblemShape &shape) {
  return Generator(random).problem(shape);
}

} // namespace tac::search
