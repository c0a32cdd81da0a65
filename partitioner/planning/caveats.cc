#include "partitioner/planning/caveats.h"

#include "dialect/op_semantics.h"
#include "support/text.h"

#include <map>

using namespace mlir;

namespace tac {
namespace {

constexpr StringRef customPrefix = "custom:";

bool hasOnlyEstimates(const v1::Device &device) {
  const auto isEstimate = [](const auto &cost) { return cost.provenance().estimate(); };
  return llvm::all_of(device.kernels(), isEstimate) && llvm::all_of(device.op_costs(), isEstimate);
}

bool hasStatedCost(const v1::Device &device, StringRef type) {
  return llvm::any_of(device.op_costs(),
                      [&](const v1::OpCost &cost) { return llvm::is_contained(cost.op(), type); });
}

double estimatedUsOf(const search::Graph &graph, const search::Partition &partition) {
  double us = 0;
  for (const int index : partition.ops)
    if (const search::Op &op = graph.ops[index]; op.isEstimatedOn(partition.device))
      us += op.costUs[partition.device].value_or(0);
  return us;
}

std::string describeGuess(StringRef type, size_t count, bool lacksKernel) {
  const OpInfo *info = infoNamed(type);
  const bool isCustom = type.consume_front(customPrefix);
  std::string sentence = text("the cost of {0} {1} is a guess, because ",
                              counted(count, isCustom ? "custom op" : "op"), quote(type));
  sentence += info && info->isCompiled
                  ? "it holds a program that is already compiled for an accelerator"
                  : "its work is unknown";
  return lacksKernel ? sentence + "; stock LiteRT has no such kernel" : sentence;
}

} // namespace

void noteEstimates(const search::Problem &problem, const search::Solution &solution,
                   ArrayRef<Target> targets, v1::Plan &plan) {
  double estimatedUs = 0;
  for (const auto [topology, planned] : llvm::zip(solution.topologies, solution.plan.graphs)) {
    const auto costs = search::partitionCosts(problem, topology, planned.partitions);
    for (const auto [partition, cost] : llvm::zip(planned.partitions, costs)) {
      double us = estimatedUsOf(*topology.graph, partition);
      if (targets[partition.device].device.handover().provenance().estimate())
        us += cost.launchAndTransfersUs();
      estimatedUs += topology.graph->runs * us;
    }
  }
  plan.set_estimated_us(std::min(estimatedUs, plan.predicted_us()));
  if (estimatedUs > 0)
    plan.add_assumptions(text("{0} of the predicted time rests on estimated coefficients",
                              percentage(plan.estimated_us() / plan.predicted_us())));

  std::vector<StringRef> unmeasured;
  for (const Target &target : targets)
    if (hasOnlyEstimates(target.device))
      unmeasured.emplace_back(target.device.name());
  if (!unmeasured.empty() && targets.size() > 1)
    plan.add_assumptions(text("the choice of devices rests on estimates, as the profile has no "
                              "measured coefficient for {0}",
                              llvm::join(unmeasured, " or ")));
}

void noteBorrowedCosts(ArrayRef<Target> targets, Runtime runtime, v1::Plan &plan) {
  const bool isOnnx = runtime == Runtime::OnnxRuntime;
  std::vector<StringRef> names;
  for (const auto [index, target] : llvm::enumerate(targets))
    if (isOnnx && index != search::host && target.device.support().execution_provider().empty())
      plan.add_assumptions(text("the {0} takes no op, as the profile gives it no execution "
                                "provider of ONNX Runtime",
                                target.device.name()));
    else if (borrowsCosts(target.device, runtime))
      names.emplace_back(target.device.name());
  if (!names.empty())
    plan.add_assumptions(text("the costs of {0} are borrowed from {1}'s kernels, so they are "
                              "estimates for {2}; 'tacctl calibrate' fits them to measured times",
                              llvm::join(names, " and "),
                              nameOf(isOnnx ? Runtime::LiteRt : Runtime::OnnxRuntime),
                              nameOf(runtime)));
}

void noteGuesses(const search::Problem &problem, ArrayRef<GraphRegion> regions,
                 ArrayRef<Target> targets, v1::Plan &plan) {
  constexpr size_t mostNamed = 5;
  std::map<std::string, std::vector<Operation *>> byType;
  for (const auto [region, graph] : llvm::zip(regions, problem.graphs))
    for (const auto [op, own] : llvm::zip(region.ops, graph.ops))
      if (own.hasUnknownWork)
        byType[opType(payloadOf(op))].push_back(payloadOf(op));
  std::erase_if(byType, [&](const auto &entry) {
    return hasStatedCost(targets.front().device, entry.first);
  });
  for (const auto [index, entry] : llvm::enumerate(byType)) {
    const auto &[type, ops] = entry;
    if (index == mostNamed) {
      plan.add_assumptions(text("the costs of {0} are guesses too",
                                counted(byType.size() - mostNamed, "more op type")));
      break;
    }
    plan.add_assumptions(
        describeGuess(type, ops.size(), missingStockKernel(ops.front()).has_value()));
  }
}

std::optional<std::string> missingStockKernel(Operation *op) {
  const OpInfo &info = infoOf(op);
  if (info.isCustom && !info.hasStockKernel)
    return opType(op).substr(customPrefix.size());
  // An op of TensorFlow becomes a Flex op, whose delegate is a library of its own.
  return info.kind == OpKind::CustomTf ? std::optional("Flex") : std::nullopt;
}

} // namespace tac
