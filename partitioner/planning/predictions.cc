#include "partitioner/planning/predictions.h"

#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

/// One for each target, by the kind of the ops that it can run.
SmallVector<RangeFactors> factorsOf(const ModelProblem &problem, size_t graph) {
  SmallVector<WorkKind> kinds(problem.targets().size());
  SmallVector<WorkKind> inFloat(kinds.size());
  for (const auto [op, own] :
       llvm::zip(problem.regions()[graph].ops, problem.unconstrained().graphs[graph].ops)) {
    const Work work = workOf(problem.facts().view(op));
    for (int device = 0; device < std::ssize(kinds); ++device)
      if (own.runsOn(device)) {
        kinds[device].add(work);
        inFloat[device].add({.kernel = work.kernel, .flops = work.flops});
      }
  }
  SmallVector<RangeFactors> factors;
  for (const auto [target, kind, floatKind] : llvm::zip(problem.targets(), kinds, inFloat)) {
    const std::string &name = target.device.name();
    const RangeFactors own = RangeFactors::of(problem.profile(), name, kind.subject());
    // A device that computes in float does the same work on a quantized model.
    factors.push_back(own.isAssumed && target.device.float_bytes() > 0
                          ? RangeFactors::of(problem.profile(), name, floatKind.subject())
                          : own);
  }
  return factors;
}

double factorOf(const search::Op &op, int device, const RangeFactors &factors) {
  return op.hasUnknownWork || op.isEstimatedOn(device) ? factors.estimated : factors.fitted;
}

/// For one run of each graph.
std::vector<TimeRange> graphRangesOf(const ModelPlan &plan) {
  const ModelProblem &problem = plan.problem;
  std::vector<TimeRange> ranges;
  for (const auto [graph, topology, planned] :
       llvm::enumerate(plan.solution.topologies, plan.solution.plan.graphs)) {
    const SmallVector<RangeFactors> factors = factorsOf(problem, graph);
    TimeRange &range = ranges.emplace_back();
    search::forEachCharge(
        problem.constrained(), topology, planned.partitions, [&](const search::Charge &charge) {
          const int device = planned.partitions[charge.partition].device;
          const RangeFactors &own = factors[device];
          if (charge.kind == search::Charge::Kind::Compute)
            range.add(charge.us, factorOf(topology.graph->ops[charge.subject], device, own));
          else if (problem.targets()[device].device.handover().provenance().estimate())
            range.add(charge.us, own.estimated);
          else
            range.add(charge.us, own.fitted);
        });
  }
  return ranges;
}

/// One call of an entry function, with the bodies that it runs.
TimeRange callRangeOf(const ModelProblem &problem, size_t entry, ArrayRef<TimeRange> graphs) {
  Operation *function = problem.regions()[entry].block->getParentOp();
  if (llvm::all_of(problem.regions()[entry].ops,
                   [&](Operation *op) {
                     return problem.facts().decompositionOf(payloadOf(op)) ||
                            !isControlFlow(payloadOf(op));
                   }) &&
      function->getRegion(0).hasOneBlock())
    return graphs[entry];
  EntryRuns alone;
  for (const func::FuncOp other : problem.facts().calls().functions())
    alone[other] = other == function ? 1 : 0;
  TimeRange range;
  for (const auto [region, graph] :
       llvm::zip(findGraphRegions(problem.facts(), problem.tripCount(), alone), graphs))
    range.add(graph, region.runs);
  return range;
}

/// LiteRT's language models have signatures named "decode" and "prefill" or "prefill_N", with one
/// element of "input_pos" or "tokens" for each token.
std::optional<uint32_t> tokensOf(const ModelFacts &facts, const Signature &signature) {
  if (!signature.key.starts_with("prefill") && signature.key != "decode")
    return std::nullopt;
  for (const Signature::Port &port : signature.inputs)
    if (port.value && (port.name == "input_pos" || port.name == "tokens"))
      return static_cast<uint32_t>(std::min(1e9, facts.tensor(port.value).elements()));
  return std::nullopt;
}

void addSignatures(const ModelProblem &problem, ArrayRef<TimeRange> graphs, v1::Plan &message) {
  std::optional<double> decodeUs;
  for (const auto [index, region] : llvm::enumerate(problem.regions())) {
    auto function = dyn_cast<func::FuncOp>(region.block->getParentOp());
    if (!function || !region.block->isEntryBlock())
      continue;
    for (const Signature &signature : signaturesOf(function)) {
      const TimeRange range = callRangeOf(problem, index, graphs);
      v1::Plan::Signature &own = *message.add_signatures();
      own.set_key(printable(signature.key));
      own.set_weight(region.runs);
      own.set_predicted_us(range.us);
      own.set_predicted_low_us(range.lowUs);
      own.set_predicted_high_us(range.highUs);
      const std::optional<uint32_t> tokens = tokensOf(problem.facts(), signature);
      if (!tokens || range.us <= 0)
        continue;
      own.set_tokens(*tokens);
      own.set_tokens_per_second(1e6 * *tokens / range.us);
      if (signature.key == "decode")
        decodeUs = range.us;
    }
  }
  for (v1::Plan::Signature &signature : *message.mutable_signatures())
    if (decodeUs && signature.has_tokens() && signature.key() != "decode")
      signature.set_time_to_first_token_us(signature.predicted_us() + *decodeUs);
}

} // namespace

void addPredictions(const ModelPlan &plan, v1::Plan &message) {
  const std::vector<TimeRange> graphs = graphRangesOf(plan);
  TimeRange total;
  for (const auto [region, graph] : llvm::zip(plan.problem.regions(), graphs))
    total.add(graph, region.runs);
  // The search adds the same terms in another order.
  message.set_predicted_low_us(std::min(total.lowUs, message.predicted_us()));
  message.set_predicted_high_us(std::max(total.highUs, message.predicted_us()));
  addSignatures(plan.problem, graphs, message);
}

std::vector<DeviceError> deviceErrorsOf(const ModelProblem &problem) {
  std::vector<TimeRange> ranges(problem.targets().size());
  std::vector<double> assumedUs(ranges.size());
  for (const auto [number, graph] : llvm::enumerate(problem.constrained().graphs))
    for (const auto [index, factors] : llvm::enumerate(factorsOf(problem, number)))
      for (const auto device = static_cast<int>(index); const search::Op &op : graph.ops) {
        const double us = graph.runs * op.costUs[device].value_or(0);
        ranges[device].add(us, factorOf(op, device, factors));
        assumedUs[device] += factors.isAssumed ? us : 0;
      }
  std::vector<DeviceError> errors;
  for (const auto [range, us] : llvm::zip(ranges, assumedUs))
    errors.push_back({range.us > 0 ? range.highUs / range.us : 1, 2 * us > range.us});
  return errors;
}

} // namespace tac
