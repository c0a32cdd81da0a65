#include "partitioner/explain/explain.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/explain/choices.h"
#include "partitioner/explain/fixes.h"
#include "partitioner/explain/followers.h"
#include "partitioner/explain/overflow.h"
#include "partitioner/explain/sensitivity.h"
#include "support/text.h"

#include <re2/re2.h>

using namespace mlir;

namespace tac {
namespace {

constexpr uint32_t explanationFormatVersion = 1;

/// By graph, then by the region's op.
using Selection = std::vector<std::vector<bool>>;

bool namesOps(const v1::ExplainOptions &options) {
  return !options.patterns().empty() || !options.ops().empty();
}

absl::Status selectByPattern(const std::string &pattern, ArrayRef<GraphRegion> regions,
                             Selection &selection) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  const RE2 expression(pattern, options);
  const auto isMeant = [&](StringRef word) {
    // Tensor names are full of characters that mean something in a pattern.
    return word == pattern || (expression.ok() && matches(word, expression));
  };
  bool isAny = false;
  for (const auto [graph, region] : llvm::enumerate(regions))
    for (const auto [index, op] : llvm::enumerate(region.ops))
      if (isMeant(opType(payloadOf(op))) ||
          llvm::any_of(op->getResults(), [&](Value result) { return isMeant(tensorName(result)); }))
        selection[graph][index] = isAny = true;
  if (isAny)
    return absl::OkStatus();
  if (!expression.ok())
    return invalid("{0} is not a valid pattern: {1}", quote(pattern),
                   printable(expression.error()));
  return invalid("no op's type or name matches {0}{1}", quote(pattern),
                 suggestionFor(pattern, regions));
}

absl::StatusOr<Selection> select(const v1::ExplainOptions &options, ArrayRef<GraphRegion> regions) {
  Selection selection;
  for (const GraphRegion &region : regions)
    selection.emplace_back(region.ops.size(), !namesOps(options));
  for (const std::string &pattern : options.patterns())
    TAC_RETURN_IF_ERROR(selectByPattern(pattern, regions, selection));
  const OpSelector selector(llvm::to_vector(llvm::make_pointer_range(options.ops())), regions);
  for (const v1::Constraints::OpRule &rule : options.ops()) {
    const absl::StatusOr<std::vector<OpAddress>> selected = selector.select(rule);
    TAC_RETURN_IF_ERROR(at("explain " + printable(rule.ShortDebugString()), selected.status()));
    for (const OpAddress &address : *selected)
      selection[address.graph][address.op] = true;
  }
  return selection;
}

double costUsOf(const ModelProblem &problem, const OpAddress &address, int device) {
  return problem.unconstrained().graphs[address.graph].ops[address.op].costUs[device].value_or(0);
}

Selection slowestOfEachTypeOnHost(const ModelProblem &problem, const Assignments &assignments) {
  Selection selection;
  llvm::StringMap<std::pair<double, OpAddress>> byType;
  for (const auto [graph, region] : llvm::enumerate(problem.regions())) {
    selection.emplace_back(region.ops.size());
    for (const auto [index, op, assignment] : llvm::enumerate(region.ops, assignments[graph])) {
      if (assignment.device != search::host)
        continue;
      const std::pair own(region.runs * costUsOf(problem, {graph, index}, search::host),
                          OpAddress{graph, index});
      if (auto &slowest = byType.try_emplace(opType(payloadOf(op)), own).first->second;
          own.first > slowest.first)
        slowest = own;
    }
  }
  for (const auto &[type, slowest] : byType)
    selection[slowest.second.graph][slowest.second.op] = true;
  return selection;
}

/// Host ops come first, and slower ops before faster ones, so that the budget goes to the ops that
/// matter most.
std::vector<ProblemOp> byInterest(const ModelPlan &modelPlan, const Assignments &assignments,
                                  const Selection &selection) {
  std::vector<std::pair<std::pair<bool, double>, ProblemOp>> ranked;
  for (const auto [index, graph] : llvm::enumerate(modelPlan.problem.constrained().graphs))
    for (const auto [op, assignment] : llvm::enumerate(assignments[index]))
      if (selection[index][op])
        ranked.push_back(
            {{assignment.device == search::host,
              graph.runs * graph.ops[assignment.id].costUs[assignment.device].value_or(0)},
             {index, assignment.id}});
  llvm::stable_sort(ranked, [](const auto &a, const auto &b) { return a.first > b.first; });
  const auto ops = llvm::make_second_range(ranked);
  return {ops.begin(), ops.end()};
}

void identify(const OpView &view, Operation *op, v1::Explanation::Op &message) {
  message.set_type(printable(view.type));
  if (view.outputs.empty())
    return;
  const TensorFacts &output = view.output();
  message.set_name(printable(tensorName(op->getResult(0))));
  message.set_shape(text("{0:$[x]}{1}{2}", llvm::iterator_range(output.shape),
                         output.shape.empty() ? "" : " ", output.element.name));
}

void addSources(const OpView &view, const Sources &sources, DenseSet<Operation *> &seenFollowers,
                v1::Explanation::Op &message) {
  if (const auto found = sources.find(view.op); found != sources.end())
    *message.mutable_source() = found->second;
  forEachFollower(view, seenFollowers, [&](Operation *op) {
    if (const auto found = sources.find(op); found != sources.end())
      *message.add_followers() = found->second;
  });
}

void listOps(const ModelPlan &modelPlan, const Assignments &assignments, const Selection &selection,
             const Choices &choices, const Sources &sources, v1::Explanation &result) {
  DenseSet<Operation *> seenFollowers;
  for (const auto [graph, region] : llvm::enumerate(modelPlan.problem.regions())) {
    v1::Explanation::Graph &ofGraph = *result.add_graphs();
    const Producers producers = describeLayout(modelPlan, graph, assignments[graph], ofGraph);
    for (const auto [index, op, assignment] : llvm::enumerate(region.ops, assignments[graph])) {
      if (!selection[graph][index])
        continue;
      v1::Explanation::Op &message = *ofGraph.add_ops();
      message.set_index(index);
      message.set_partition(assignment.partition);
      message.mutable_producers()->Add(producers[index].begin(), producers[index].end());
      const OpView view = modelPlan.problem.facts().view(op);
      identify(view, op, message);
      addSources(view, sources, seenFollowers, message);
      choices.describe({graph, index}, assignment, message);
    }
  }
}

void listHostOpsInBrief(const ModelProblem &problem, const Assignments &assignments,
                        const Selection &selection, const Choices &choices,
                        v1::Explanation &result) {
  for (const auto [graph, region] : llvm::enumerate(problem.regions())) {
    v1::Explanation::Graph &ofGraph = *result.add_graphs();
    ofGraph.set_runs(region.runs);
    for (const auto [index, op, assignment] : llvm::enumerate(region.ops, assignments[graph])) {
      if (assignment.device != search::host)
        continue;
      v1::Explanation::Op &message = *ofGraph.add_ops();
      message.set_index(index);
      message.set_type(printable(opType(payloadOf(op))));
      message.set_device(result.devices(search::host));
      message.set_cost_us(costUsOf(problem, {graph, index}, search::host));
      if (selection[graph][index])
        choices.describe({graph, index}, assignment, message);
    }
  }
}

} // namespace

absl::StatusOr<v1::Explanation> explain(const ModelPlan &modelPlan, const Sources &sources,
                                        const v1::Job &job) {
  const Assignments assignments = assignmentsOf(modelPlan);
  const bool isOverview = job.explain().overview();
  TAC_ASSIGN_OR_RETURN(const Selection selection,
                       isOverview ? slowestOfEachTypeOnHost(modelPlan.problem, assignments)
                                  : select(job.explain(), modelPlan.problem.regions()));
  Losses losses = lossesAlone(modelPlan.problem.constrained(), modelPlan.solution);
  // Against another strategy's plan, solving again would measure the strategy and not the move.
  if (modelPlan.solution.strategy == search::Strategy::Best)
    TAC_RETURN_IF_ERROR(solveLosses(modelPlan.problem.constrained(), modelPlan.solution,
                                    byInterest(modelPlan, assignments, selection),
                                    !isOverview && namesOps(job.explain()), modelPlan.options,
                                    losses));
  const Choices choices(modelPlan, std::move(losses));

  v1::Explanation result;
  result.set_format_version(explanationFormatVersion);
  result.set_model(job.model_name());
  *result.mutable_plan() = modelPlan.message;
  for (const Target &target : modelPlan.problem.targets())
    result.add_devices(target.device.name());
  if (isOverview) {
    result.mutable_plan()->mutable_graphs()->DeleteSubrange(0, result.plan().graphs_size());
    listHostOpsInBrief(modelPlan.problem, assignments, selection, choices, result);
  } else {
    listOps(modelPlan, assignments, selection, choices, sources, result);
  }

  TAC_ASSIGN_OR_RETURN(const auto fixes, findFixes(modelPlan));
  result.mutable_fixes()->Add(fixes.begin(), fixes.end());
  TAC_ASSIGN_OR_RETURN(*result.mutable_sensitivity(), sensitivityOf(modelPlan));
  for (v1::Explanation::Overflow &overflow : findOverflows(modelPlan, assignments))
    *result.add_overflows() = std::move(overflow);
  return result;
}

} // namespace tac
