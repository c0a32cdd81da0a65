#include "partitioner/planning/plan_message.h"

#include "dialect/attributes.h"
#include "dialect/signatures.h"
#include "hardware/profile.h"
#include "partitioner/planning/assumptions.h"
#include "partitioner/planning/caveats.h"
#include "partitioner/planning/delegate_faults.h"
#include "partitioner/planning/peak_memory.h"
#include "partitioner/planning/predictions.h"
#include "partitioner/rewrites/catalogue.h"
#include "partitioner/search/messages.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

constexpr StringRef xnnpackDeviceName = "XNNPACK";

void describeRewrite(const OpView &op, const RewriteTree &rewrite, v1::Plan::Rewrite &message) {
  message.set_type(printable(op.type));
  message.set_name(printable(tensorName(op.output().value)));
  for (const v1::Rewrite step : rewrite.steps()) {
    message.add_steps(rewriteName(step));
    message.set_inexact(message.inexact() || !isExact(step));
  }
}

void describeGraphs(const ModelPlan &plan, v1::Plan &message) {
  auto partition = plan.partitions.begin();
  auto rewrite = plan.rewrites.begin();
  for (auto [index, region, graph] :
       llvm::enumerate(plan.problem.regions(), *message.mutable_graphs())) {
    graph.set_fingerprint(plan.problem.fingerprintOf(index));
    if (auto function = dyn_cast<func::FuncOp>(region.block->getParentOp()))
      for (const Signature &signature : signaturesOf(function))
        graph.add_signatures(printable(signature.key));
    for (v1::Plan::Partition &own : *graph.mutable_partitions()) {
      own.set_function(partition->functionName());
      own.set_inference_type(partition->inferenceType.str());
      for (Operation *op : (partition++)->ops) {
        if (rewrite == plan.rewrites.end() || rewrite->op != op)
          continue;
        v1::Plan::Rewrite &described = *message.add_rewrites();
        described.set_graph(region.name);
        described.set_op(plan.ids.lookup(op));
        described.set_device(own.device());
        describeRewrite(plan.problem.facts().view(op), *(rewrite++)->tree, described);
      }
    }
  }
}

void addStockBaseline(const ModelPlan &plan, v1::Plan &message) {
  const ModelProblem &problem = plan.problem;
  std::vector<search::Topology> asItCame;
  // Constraints may renumber the ops; without any, the solution has these topologies already.
  if (!problem.constraints().empty())
    for (const search::Graph &graph : problem.unconstrained().graphs)
      asItCame.push_back(*search::Topology::of(graph));
  search::addStockBaseline(problem.unconstrained(),
                           problem.constraints().empty() ? plan.solution.topologies : asItCame,
                           problem.hasUserConstraints(), message);
  nameCauses(problem, *message.mutable_delegate_faults());
}

void addAssumptions(const ModelPlan &plan, v1::Plan &message) {
  const ModelProblem &problem = plan.problem;
  noteGuesses(problem.unconstrained(), problem.regions(), problem.targets(), message);
  for (std::string &assumption : assumptionsOf(problem.facts(), problem.regions(),
                                               problem.inputShapes(), problem.tripCount()))
    message.add_assumptions(std::move(assumption));
  for (const Target &target : problem.targets())
    if (!target.rules.unknown().empty() &&
        std::ranges::count(plan.partitions, target.device.name(), &Partition::device) > 0)
      message.add_assumptions(printable(target.rules.unknown()));
  if (problem.stateDevice() != search::host)
    message.add_assumptions(text("the app keeps the state in the {0}'s buffers between calls",
                                 message.state().device()));
  if (!problem.measurements().devices().empty())
    message.add_assumptions(text("the costs of ops were measured on {0}; transfer costs are the "
                                 "profile's",
                                 printable(problem.measurements().source())));
  noteBorrowedCosts(problem.targets(), runtimeOf(problem.module()), message);
  noteEstimates(problem.constrained(), plan.solution, problem.targets(), message);
}

} // namespace

v1::Plan describePlan(const ModelPlan &plan) {
  v1::Plan message = search::toMessage(plan.problem.constrained(), plan.solution);
  message.set_profile(printable(plan.problem.profile().name()));
  if (findDevice(plan.problem.profile(), xnnpackDeviceName).ok())
    message.set_builtin_host(true);
  describeGraphs(plan, message);
  addStockBaseline(plan, message);
  addPredictions(plan, message);
  addPeakMemory(plan, message);
  addAssumptions(plan, message);
  return message;
}

} // namespace tac
