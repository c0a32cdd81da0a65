#include "partitioner/planning/peak_memory.h"

#include <cmath>
#include <numeric>

using namespace mlir;

namespace tac {
namespace {

double bytesOn(const Target &target, const TensorFacts &tensor) {
  Traffic traffic;
  traffic.add(tensor);
  return target.model.bytesOf(traffic);
}

/// A region's op, and the device that runs it.
struct Step {
  int op;
  int device;
};

std::vector<Step> stepsOf(const ModelPlan &plan, size_t graph) {
  std::vector<Step> steps;
  for (const search::Partition &partition : plan.solution.plan.graphs[graph].partitions)
    for (const int id : partition.ops)
      for (const int member : plan.problem.membersOf(graph, id))
        steps.push_back({member, partition.device});
  return steps;
}

/// The size of an op's weights on a device over their size in the file. They grow if the device
/// unpacks them, and shrink if it narrows floats.
double growthOfWeights(const ModelProblem &problem, size_t graph, const Step &step) {
  const OpView view = problem.facts().view(problem.regions()[graph].ops[step.op]);
  Traffic weights;
  for (const auto [index, input] : llvm::enumerate(view.inputs))
    if (input->constant && !llvm::is_contained(view.info->shapeOperands, index))
      weights.add(*input);
  double stored = 0;
  for (const int weight : problem.unconstrained().graphs[graph].ops[step.op].weights)
    stored += static_cast<double>(problem.unconstrained().weightBytes[weight]);
  // A composite's body may have weights that are not among its operands.
  if (stored == 0 || (view.decomposition && view.decomposition->kind == Decomposition::Kind::Body))
    return 1;
  return problem.targets()[step.device].model.bytesOfWeights(weights, workOf(view)) / stored;
}

double peakActivations(const ModelProblem &problem, size_t index, ArrayRef<Value> values,
                       ArrayRef<Step> steps, int device) {
  const search::Graph &graph = problem.unconstrained().graphs[index];
  // The first and the last step at which the device holds each tensor.
  std::vector<std::pair<size_t, size_t>> lives(values.size(), {steps.size(), 0});
  const auto hold = [&](int tensor, size_t from, size_t to) {
    lives[tensor] = {std::min(lives[tensor].first, from), std::max(lives[tensor].second, to)};
  };
  std::vector<std::optional<size_t>> madeAt(values.size());
  for (const auto [time, step] : llvm::enumerate(steps)) {
    for (const int tensor : graph.ops[step.op].inputs) {
      const int source = madeAt[tensor] ? steps[*madeAt[tensor]].device : search::host;
      if (step.device == device)
        hold(tensor, time, time);
      // Inputs start on the host, and tensors cross between devices through it.
      if (device == search::host && (source != step.device || source == search::host))
        hold(tensor, madeAt[tensor].value_or(0), time);
    }
    for (const int tensor : graph.ops[step.op].outputs) {
      madeAt[tensor] = time;
      if (step.device == device)
        hold(tensor, time, time);
    }
  }
  if (device == search::host)
    for (const int tensor : graph.outputs)
      hold(tensor, madeAt[tensor].value_or(0), steps.size() - 1);

  std::vector<double> changes(steps.size() + 1);
  for (const auto [value, life] : llvm::zip(values, lives)) {
    const bool isState = problem.state().values.contains(value) &&
                         (device == problem.stateDevice() || device == search::host);
    if (isState || life.first > life.second)
      continue;
    const double bytes = bytesOn(problem.targets()[device], problem.facts().tensor(value));
    changes[life.first] += bytes;
    changes[life.second + 1] -= bytes;
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max(changes);
}

} // namespace

void addPeakMemory(const ModelPlan &plan, v1::Plan &message) {
  const ModelProblem &problem = plan.problem;
  for (const Target &target : problem.targets())
    message.add_memory()->set_device(target.device.name());

  DenseSet<std::pair<int, int>> heldWeights;
  for (const auto [index, region, graph] :
       llvm::enumerate(problem.regions(), problem.unconstrained().graphs)) {
    const std::vector<Step> steps = stepsOf(plan, index);
    for (const Step &step : steps) {
      double stored = 0;
      for (const int weight : graph.ops[step.op].weights)
        if (heldWeights.insert({step.device, weight}).second)
          stored += static_cast<double>(problem.unconstrained().weightBytes[weight]);
      v1::Plan::Memory &memory = *message.mutable_memory(step.device);
      if (stored > 0)
        memory.set_weight_bytes(memory.weight_bytes() +
                                (stored * growthOfWeights(problem, index, step)));
    }
    const std::vector<Value> values = tensorValuesOf(problem.facts(), region);
    for (auto [device, memory] : llvm::enumerate(*message.mutable_memory()))
      memory.set_activation_bytes(
          std::max(memory.activation_bytes(),
                   peakActivations(problem, index, values, steps, static_cast<int>(device))));
  }

  if (!problem.state().distinct.empty()) {
    const Target &home = problem.targets()[problem.stateDevice()];
    v1::Plan::State &state = *message.mutable_state();
    state.set_device(home.device.name());
    state.set_tensors(problem.state().distinct.size());
    for (const Value value : problem.state().distinct)
      state.set_bytes(state.bytes() + bytesOn(home, problem.facts().tensor(value)));
    message.mutable_memory(problem.stateDevice())->set_state_bytes(state.bytes());
  }
  for (v1::Plan::Memory &memory : *message.mutable_memory()) {
    memory.set_weight_bytes(std::round(memory.weight_bytes()));
    memory.set_peak_bytes(memory.weight_bytes() + memory.activation_bytes() + memory.state_bytes());
  }
}

} // namespace tac
