#include "partitioner/explain/losses.h"

#include "partitioner/planning/budgeted_solver.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace tac {
namespace {

using namespace search;

constexpr double budget = 2e7;

/// A tensor's live range within one partition, as positions in its list of ops.
struct Span {
  size_t first = 0;
  size_t last = 0;
  size_t readers = 0;
  bool isProduced = false;
};

/// By position, how the time of an accelerator's partition changes if that op is cut out of it,
/// which leaves the ops before and those after as two partitions.
std::vector<double> cutCostsUs(const Problem &problem, const Topology &topology,
                               const Partition &partition) {
  const Graph &graph = *topology.graph;
  const size_t count = partition.ops.size();
  llvm::MapVector<int, Span> spans;
  for (const auto [position, op] : llvm::enumerate(partition.ops)) {
    for (const int tensor : graph.ops[op].inputs) {
      Span &span = spans.try_emplace(tensor, Span{position}).first->second;
      span.last = position;
      ++span.readers;
    }
    for (const int tensor : graph.ops[op].outputs)
      spans[tensor] = {position, position, 0, true};
  }

  std::vector<double> costs(count);
  // A difference array, so that adding a cost to a long range takes constant time.
  std::vector<double> steps(count + 1);
  for (const auto &[tensor, span] : spans) {
    const double up = graph.tensors[tensor].uploadUs[partition.device];
    const double down = graph.tensors[tensor].downloadUs[partition.device];
    const bool leaves =
        topology.isOutput[tensor] || span.readers < topology.consumers[tensor].size();
    const double newDown = span.isProduced && !leaves ? down : 0;
    const double paid = span.isProduced ? down - newDown : up;
    if (span.first == span.last) {
      costs[span.first] -= paid;
      continue;
    }
    costs[span.first] += up - paid;
    costs[span.last] += newDown;
    steps[span.first + 1] += up + newDown;
    steps[span.last] -= up + newDown;
  }
  std::partial_sum(steps.begin(), steps.end(), steps.begin());
  for (size_t position = 0; position < count; ++position) {
    const int launches = (position > 0) + (position + 1 < count) - 1;
    costs[position] += steps[position] + (launches * problem.devices[partition.device].launchUs);
  }
  return costs;
}

/// The launch and transfers of a partition that holds only this op.
double launchAndTransfersUs(const Problem &problem, const Topology &topology, const Op &op,
                            int device) {
  double us = problem.devices[device].launchUs;
  for (const int tensor : op.inputs)
    us += topology.graph->tensors[tensor].uploadUs[device];
  for (const int tensor : op.outputs)
    if (topology.isOutput[tensor] || !topology.consumers[tensor].empty())
      us += topology.graph->tensors[tensor].downloadUs[device];
  return us;
}

/// Any other plan is an upper bound on the loss of each op that it puts on another device.
void boundBy(const Plan &other, double lossUs, Losses &losses) {
  for (auto [graph, ofGraph] : llvm::zip(other.graphs, losses))
    for (const Partition &partition : graph.partitions)
      for (const int op : partition.ops)
        if (Loss &loss = ofGraph[op][partition.device]; loss.us && !loss.isSolved)
          loss.us = std::min(*loss.us, lossUs);
}

} // namespace

Losses lossesAlone(const Problem &problem, const Solution &solution) {
  Losses losses;
  for (const auto [topology, plan] : llvm::zip(solution.topologies, solution.plan.graphs)) {
    const Graph &graph = *topology.graph;
    losses.emplace_back(graph.ops.size(), PerDevice<Loss>(problem.devices.size()));
    for (const Partition &partition : plan.partitions) {
      const std::vector<double> cuts = partition.device == host
                                           ? std::vector<double>(partition.ops.size())
                                           : cutCostsUs(problem, topology, partition);
      for (const auto [index, cutUs] : llvm::zip(partition.ops, cuts)) {
        const Op &op = graph.ops[index];
        for (int device = 0; device < problem.deviceCount(); ++device)
          if (device != partition.device && op.runsOn(device))
            losses.back()[index][device].us =
                graph.runs *
                (cutUs + *op.costUs[device] - *op.costUs[partition.device] +
                 (device == host ? 0 : launchAndTransfersUs(problem, topology, op, device)));
      }
    }
  }
  return losses;
}

absl::Status solveLosses(Problem problem, const Solution &solution, llvm::ArrayRef<ProblemOp> ops,
                         bool areNamed, const SolveOptions &options, Losses &losses) {
  BudgetedSolver solver(options, budget / crowdingOf(problem));
  if (!areNamed && !solver.canAfford(solution.work))
    return absl::OkStatus();
  const Plan &plan = solution.plan;
  for (const auto [graph, op] : ops) {
    PerDevice<std::optional<double>> &costs = problem.graphs[graph].ops[op].costUs;
    const PerDevice<std::optional<double>> original = costs;
    for (auto [device, loss] : llvm::enumerate(losses[graph][op])) {
      if (!loss.us || loss.isSolved || !solver.hasBudget())
        continue;
      llvm::fill(costs, std::nullopt);
      costs[device] = original[device];
      TAC_ASSIGN_OR_RETURN(const auto pinned, solver.solve(problem, Strategy::Best));
      loss = {.isSolved = true};
      if (!pinned)
        continue;
      // Sums of the same times in another order differ in their last digits.
      const double us = pinned->plan.predictedUs - plan.predictedUs;
      loss.us = std::abs(us) < 1e-9 * plan.predictedUs ? 0 : us;
      boundBy(pinned->plan, *loss.us, losses);
    }
    costs = original;
  }
  return absl::OkStatus();
}

} // namespace tac
