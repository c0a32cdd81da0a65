#include "partitioner/explain/sensitivity.h"

#include "partitioner/planning/budgeted_solver.h"
#include "partitioner/planning/predictions.h"
#include "support/text.h"

#include <set>

namespace tac {
namespace {

using Sensitivity = v1::Explanation::Sensitivity;

constexpr double toleratedRegret = 0.01;

void scale(search::Problem &problem, size_t device, double factor) {
  problem.devices[device].launchUs *= factor;
  for (search::Graph &graph : problem.graphs) {
    for (search::Tensor &tensor : graph.tensors) {
      tensor.uploadUs[device] *= factor;
      tensor.downloadUs[device] *= factor;
    }
    for (search::Op &op : graph.ops)
      if (std::optional<double> &us = op.costUs[device])
        *us *= factor;
  }
}

/// For each scenario and device, whether the device is slower. One device goes one way and the rest
/// the other, which covers every mixed case for up to three devices.
std::set<std::vector<bool>> scenariosFor(size_t devices) {
  std::set<std::vector<bool>> scenarios;
  for (size_t odd = 0; odd < devices && devices > 1; ++odd)
    for (const bool isSlower : {true, false}) {
      std::vector<bool> scenario(devices, !isSlower);
      scenario[odd] = isSlower;
      scenarios.insert(std::move(scenario));
    }
  return scenarios;
}

/// The device that goes the other way.
int oddOneOf(const std::vector<bool> &isSlower) {
  const bool isOneSlower = std::ranges::count(isSlower, true) == 1;
  return static_cast<int>(llvm::find(isSlower, isOneSlower) - isSlower.begin());
}

bool uses(const search::Plan &plan, int device) {
  return llvm::any_of(plan.graphs, [&](const search::GraphPlan &graph) {
    return std::ranges::count(graph.partitions, device, &search::Partition::device) > 0;
  });
}

double regretOf(const Sensitivity::Scenario &scenario) {
  return scenario.best_us() > 0 ? (scenario.plan_us() / scenario.best_us()) - 1 : 0;
}

} // namespace

absl::StatusOr<Sensitivity> sensitivityOf(const ModelPlan &modelPlan) {
  Sensitivity result;
  for (const auto [target, own] :
       llvm::zip(modelPlan.problem.targets(), deviceErrorsOf(modelPlan.problem))) {
    Sensitivity::Error &error = *result.add_errors();
    error.set_device(target.device.name());
    error.set_error(own.factor - 1);
    error.set_assumed(own.isAssumed);
  }

  BudgetedSolver solver(perDeviceOptions(modelPlan.options, modelPlan.problem.constrained()),
                        INFINITY);
  std::vector<Sensitivity::Scenario> scenarios;
  for (const std::vector<bool> &isSlower : scenariosFor(modelPlan.problem.targets().size())) {
    search::Problem problem = modelPlan.problem.constrained();
    std::vector<std::string> words;
    for (const auto [device, error] : llvm::enumerate(result.errors())) {
      scale(problem, device, isSlower[device] ? 1 + error.error() : 1 / (1 + error.error()));
      words.push_back(text("{0} {1:P0} {2}", error.device(), error.error(),
                           isSlower[device] ? "slower" : "faster"));
    }
    if (const int odd = oddOneOf(isSlower); !isSlower[odd] || !uses(modelPlan.solution.plan, odd))
      focusOn(odd, modelPlan.solution.plan, problem);
    TAC_ASSIGN_OR_RETURN(const auto best, solver.solve(problem, search::Strategy::Best));
    if (!best)
      continue;
    double planUs = 0;
    for (const auto [topology, plan] : llvm::zip(best->topologies, modelPlan.solution.plan.graphs))
      planUs += topology.graph->runs * search::latencyUs(problem, topology, plan.partitions);
    Sensitivity::Scenario &scenario = scenarios.emplace_back();
    scenario.set_description(llvm::join(words, ", "));
    scenario.set_plan_us(planUs);
    scenario.set_best_us(std::min(planUs, best->plan.predictedUs));
  }
  std::ranges::stable_sort(scenarios, std::greater(), regretOf);
  result.set_holds(scenarios.empty() || regretOf(scenarios.front()) <= toleratedRegret);
  result.mutable_scenarios()->Add(scenarios.begin(), scenarios.end());
  return result;
}

} // namespace tac
