#include "tests/unit/known_plan.h"

#include "partitioner/search/solver.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace tac::search {
namespace {

int below(std::mt19937 &random, size_t limit) { return static_cast<int>(random() % limit); }

int oneOf(std::mt19937 &random, llvm::ArrayRef<int> values) {
  return values[below(random, values.size())];
}

int addTensor(std::mt19937 &random, Graph &graph, int devices) {
  Tensor &tensor = graph.tensors.emplace_back(Tensor{{0}, {0}});
  const double size = 5 + below(random, 60);
  for (int device = 1; device < devices; ++device) {
    tensor.uploadUs.push_back(size * device);
    tensor.downloadUs.push_back((size * device) + 3);
  }
  return static_cast<int>(graph.tensors.size()) - 1;
}

void addGraph(std::mt19937 &random, Problem &problem, int opCount) {
  Graph &graph = problem.graphs.emplace_back();
  graph.runs = problem.graphs.size() == 1 ? 1 : 1 + below(random, 4);
  const int reach = oneOf(random, {2, 3, 6, 16});
  const int opsPerHole = oneOf(random, {8, 30, 200});
  addTensor(random, graph, problem.deviceCount());
  for (int index = 0; index < opCount; ++index) {
    Op &op = graph.ops.emplace_back();
    op.inputs.push_back(index -
                        (below(random, 3) == 0 ? below(random, std::min(index + 1, reach)) : 0));
    if (below(random, 3) == 0)
      op.inputs.push_back(
          index - below(random, below(random, 12) == 0 ? index + 1 : std::min(index + 1, reach)));
    dropRepeats(op.inputs);
    op.outputs.push_back(addTensor(random, graph, problem.deviceCount()));
    const double hostUs = 10 + below(random, oneOf(random, {40, 200, 900}));
    op.costUs.push_back(hostUs);
    for (int device = 1; device < problem.deviceCount(); ++device)
      if (std::optional<double> &us = op.costUs.emplace_back(); below(random, opsPerHole) != 0)
        us = hostUs * (10 + below(random, 60)) / 100;
    if (below(random, 2) != 0)
      continue;
    if (problem.weightBytes.empty() || below(random, 5) != 0)
      problem.weightBytes.push_back(100 + below(random, 50'000));
    const size_t count = problem.weightBytes.size();
    op.weights.push_back(static_cast<int>(count) - 1 - below(random, std::min<size_t>(count, 2)));
  }
  graph.outputs = {opCount};
}

std::vector<int> randomOrder(std::mt19937 &random, const Topology &topology) {
  std::vector<size_t> waiting;
  std::vector<int> ready;
  for (const auto [op, earlier] : llvm::enumerate(topology.predecessors)) {
    waiting.push_back(earlier.size());
    if (earlier.empty())
      ready.push_back(static_cast<int>(op));
  }
  std::vector<int> order;
  while (!ready.empty()) {
    if (below(random, 3) == 0)
      std::swap(ready.back(), ready[below(random, ready.size())]);
    order.push_back(ready.back());
    ready.pop_back();
    for (const int later : topology.successors[order.back()])
      if (--waiting[later] == 0)
        ready.push_back(later);
  }
  return order;
}

} // namespace

Problem randomModel(std::mt19937 &random, int opCount) {
  Problem problem{.devices = {{.name = "host"}}};
  for (int count = oneOf(random, {1, 2, 2, 3}); count > 0; --count)
    problem.devices.push_back(
        {.name = "device" + std::to_string(count), .launchUs = 50.0 + below(random, 500)});
  const int inSecond = below(random, 5) == 0 ? opCount / 3 : 0;
  addGraph(random, problem, opCount - inSecond);
  if (inSecond > 0)
    addGraph(random, problem, inSecond);
  return problem;
}

Schedules arbitraryPlan(std::mt19937 &random, const Problem &problem) {
  Schedules plan;
  const int length = oneOf(random, {4, 8, 25, 80});
  for (const Graph &graph : problem.graphs) {
    Schedule &schedule = plan.emplace_back();
    const std::vector<int> order = randomOrder(random, *Topology::of(graph));
    for (llvm::ArrayRef<int> rest = order; !rest.empty();) {
      const int device = below(random, problem.devices.size());
      const size_t wanted = (length / 2) + below(random, length);
      const llvm::ArrayRef<int> ops =
          rest.take_front(wanted).take_while([&](int op) { return graph.ops[op].runsOn(device); });
      // A stretch that is cut short goes to the host, or it would make `minOps` trivial.
      const size_t count = std::max<size_t>(1, ops.size());
      schedule.push_back({4 * ops.size() < wanted ? host : device, rest.take_front(count)});
      rest = rest.drop_front(count);
    }
  }
  return plan;
}

Schedules planForOtherCosts(std::mt19937 &random, Problem problem) {
  for (Device &device : problem.devices)
    device.launchUs *= (5 + below(random, 30)) / 10.0;
  for (Graph &graph : problem.graphs)
    for (Op &op : graph.ops)
      for (std::optional<double> &us : op.costUs)
        if (us)
          *us *= (50 + below(random, 100)) / 100.0;
  const Solution solution = *solve(problem, {.effort = 0.02});
  Schedules plan;
  for (const GraphPlan &graph : solution.plan.graphs)
    plan.push_back(graph.partitions);
  return plan;
}

double tightenAround(std::mt19937 &random, const Schedules &plan, Problem &problem) {
  const int opsPerPin = oneOf(random, {2, 5, 20, 60});
  std::vector<std::vector<size_t>> sizes(problem.devices.size());
  std::vector<std::set<int>> weights(problem.devices.size());
  double us = 0;
  for (auto [graph, schedule] : llvm::zip(problem.graphs, plan)) {
    us += graph.runs * latencyUs(problem, *Topology::of(graph), schedule);
    for (const Partition &partition : schedule) {
      sizes[partition.device].push_back(partition.ops.size());
      for (const int index : partition.ops) {
        Op &op = graph.ops[index];
        weights[partition.device].insert(op.weights.begin(), op.weights.end());
        if (below(random, opsPerPin) != 0)
          continue;
        const std::optional<double> kept = op.costUs[partition.device];
        llvm::fill(op.costUs, std::nullopt);
        op.costUs[partition.device] = kept;
      }
    }
  }
  for (int index = host + 1; index < problem.deviceCount(); ++index) {
    Device &device = problem.devices[index];
    if (below(random, 4) != 0)
      device.maxPartitions = sizes[index].size();
    if (below(random, 4) != 0 && !sizes[index].empty())
      device.minOps = *llvm::min_element(sizes[index]);
    if (below(random, 3) != 0)
      continue;
    device.memoryBytes = 0;
    for (const int weight : weights[index])
      *device.memoryBytes += problem.weightBytes[weight];
  }
  return us;
}

} // namespace tac::search
