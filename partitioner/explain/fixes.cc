#include "partitioner/explain/fixes.h"

#include "dialect/op_semantics.h"
#include "partitioner/planning/budgeted_solver.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>

#include <map>
#include <set>

using namespace mlir;

namespace tac {
namespace {

using Fix = v1::Explanation::Fix;
using Types = std::vector<std::string>;

/// The search's work that may be spent on the constraints, and again on each accelerator.
constexpr double budget = 2e7;
/// Predicting the costs anew takes about as long as this much of that work.
constexpr double extractionWorkPerOp = 50;
constexpr size_t mostFixes = 10;
constexpr size_t mostRefusals = 5;
/// As a share of the plan's latency.
constexpr double leastGain = 0.001;
/// A fix of several op types leaves out those that add less than this share of its gain.
constexpr double leastContribution = 0.1;

/// As LiteRT's messages write it, such as "CONV_2D".
std::string displayType(StringRef type) {
  return printable(type.find_first_of(".:") == StringRef::npos ? type.upper() : type.str());
}

std::string describeOps(size_t count, const llvm::MapVector<StringRef, size_t> &byType) {
  constexpr size_t mostNamed = 4;
  if (byType.size() == 1)
    return text("{0} {1} op{2}", count == 1 ? "this" : text("these {0}", count),
                displayType(byType.front().first), count == 1 ? "" : "s");
  std::vector<std::string> parts;
  for (const auto &[type, own] : byType.getArrayRef().take_front(mostNamed))
    parts.push_back(text("{0} {1}", own, displayType(type)));
  return text("these {0} ops ({1}{2})", count, llvm::join(parts, ", "),
              byType.size() > mostNamed ? ", ..." : "");
}

Fix fixTo(const ModelPlan &modelPlan, const search::Plan &plan, std::string description) {
  Fix fix;
  fix.set_description(std::move(description));
  fix.set_predicted_us(plan.predictedUs);
  fix.set_gain_us(modelPlan.message.predicted_us() - plan.predictedUs);
  return fix;
}

BudgetedSolver solverForOneDevice(const ModelPlan &modelPlan) {
  const search::Problem &problem = modelPlan.problem.constrained();
  const double crowding = crowdingOf(problem);
  return {perDeviceOptions(modelPlan.options, problem), budget / (crowding * crowding * crowding)};
}

/// Finds the op types whose refusal by one device costs most.
class RefusalFixes {
public:
  RefusalFixes(const ModelPlan &modelPlan, int device)
      : modelPlan(modelPlan), device(device), solver(solverForOneDevice(modelPlan)) {
    for (const GraphRegion &region : modelPlan.problem.regions())
      for (Operation *op : region.ops)
        if (const OpView view = modelPlan.problem.facts().view(op);
            !region.isHostOnly && !isControlFlow(view.op) &&
            !rules().accepts(view, modelPlan.problem.facts()) && isWithinReach(view))
          refused[view.type].push_back(view.op);
  }

  absl::Status addTo(std::vector<Fix> &fixes) {
    if (refused.empty())
      return absl::OkStatus();
    const auto keys = llvm::make_first_range(refused);
    const Types all(keys.begin(), keys.end());
    TAC_ASSIGN_OR_RETURN(const Fix whole, waive(all));
    // More choices never make the search slower, so if waiving all types gains nothing, no subset
    // does.
    if (whole.gain_us() <= 0 && modelPlan.solution.strategy == search::Strategy::Best)
      return absl::OkStatus();

    if (all.size() == 1) {
      fixes.push_back(whole);
      return absl::OkStatus();
    }

    TAC_ASSIGN_OR_RETURN(const Fix together, trimmed(whole));
    if (together.types_size() > 1)
      fixes.push_back(together);
    llvm::SetVector<StringRef> promisingFirst;
    promisingFirst.insert_range(together.types());
    promisingFirst.insert_range(whole.types());
    promisingFirst.insert_range(all);
    for (const StringRef type : promisingFirst)
      if (solver.hasBudget() || type == promisingFirst.front()) {
        TAC_ASSIGN_OR_RETURN(fixes.emplace_back(), waive({type.str()}));
      }
    return absl::OkStatus();
  }

private:
  const SupportRules &rules() const { return modelPlan.problem.targets()[device].rules; }

  /// A user can export an op in another way, but cannot see into a custom op. A device that lacks
  /// the op's precision would need another model, whose costs this one does not tell.
  bool isWithinReach(const OpView &op) const {
    const auto lacksPrecision = [&](const TensorFacts *tensor) {
      const bool holdsReals = tensor->element.isFloat() ||
                              isa<quant::QuantizedType>(getElementTypeOrSelf(tensor->value));
      return holdsReals && !tensor->constant && !rules().takesType(tensor->element.name);
    };
    return (op.decomposition || workOf(op).kernel != v1::KERNEL_CLASS_UNSPECIFIED) &&
           llvm::none_of(op.tensors(), lacksPrecision);
  }

  /// Ops of several types often block one stretch of the graph, and gain only together. This drops
  /// each type that adds little to the gain.
  absl::StatusOr<Fix> trimmed(const Fix &whole) {
    Fix fix = whole;
    for (const std::string &type : llvm::reverse(whole.types())) {
      Types others(fix.types().begin(), fix.types().end());
      if (!solver.hasBudget() || std::erase(others, type) == 0 || others.empty())
        continue;
      TAC_ASSIGN_OR_RETURN(Fix smaller, waive(others));
      if (smaller.gain_us() >= (1 - leastContribution) * whole.gain_us())
        fix = std::move(smaller);
    }
    return fix;
  }

  /// Solves as if the device took these types. The fix is empty if no such op then moves.
  absl::StatusOr<Fix> waive(const Types &types) {
    std::vector<Target> targets(modelPlan.problem.targets().begin(),
                                modelPlan.problem.targets().end());
    for (const std::string &type : types)
      targets[device].waived.insert_range(refused[type]);
    search::Problem problem = modelPlan.problem.unconstrainedOn(targets);
    for (const search::Graph &graph : problem.graphs)
      solver.charge(extractionWorkPerOp * static_cast<double>(graph.ops.size()));
    for (const Constraint &constraint : modelPlan.problem.constraints())
      constraint.apply(problem);
    if (modelPlan.solution.strategy == search::Strategy::Best)
      focusOn(device, modelPlan.solution.plan, problem);
    TAC_ASSIGN_OR_RETURN(const auto solution, solver.solve(problem, modelPlan.solution.strategy));
    if (!solution)
      return Fix();

    std::vector<OpAddress> moved;
    for (const auto [graph, plan] : llvm::enumerate(solution->plan.graphs))
      for (const search::Partition &partition : plan.partitions)
        for (const int id : partition.device == device ? partition.ops : std::vector<int>())
          for (const size_t op : modelPlan.problem.membersOf(graph, id))
            if (targets[device].waived.contains(
                    payloadOf(modelPlan.problem.regions()[graph].ops[op])))
              moved.push_back({graph, op});
    return moved.empty() ? Fix() : describe(solution->plan, moved);
  }

  Fix describe(const search::Plan &plan, ArrayRef<OpAddress> moved) const {
    constexpr size_t mostAsked = 200;
    Fix fix = fixTo(modelPlan, plan, "");
    llvm::MapVector<StringRef, size_t> byType;
    llvm::SetVector<std::string, Types, std::set<std::string>> refusals;
    for (const OpAddress &address : moved) {
      v1::Explanation::OpAddress &own = *fix.add_ops();
      own.set_graph(address.graph);
      own.set_index(address.op);
      const OpView view = modelPlan.problem.facts().view(
          modelPlan.problem.regions()[address.graph].ops[address.op]);
      const size_t count = ++byType[refused.find(view.type)->first];
      if (count == 1 || (refusals.size() < mostRefusals && count < mostAsked))
        refusals.insert_range(rules().refusals(view, modelPlan.problem.facts()));
    }
    auto sorted = byType.takeVector();
    llvm::stable_sort(sorted, [](const auto &a, const auto &b) { return a.second > b.second; });
    for (const auto &entry : sorted) {
      byType.insert(entry);
      fix.add_types(entry.first.str());
    }
    fix.mutable_refusals()->Add(refusals.begin(), refusals.end());
    fix.set_device(modelPlan.problem.targets()[device].device.name());
    fix.set_description(
        text("if {0} ran on the {1}", describeOps(moved.size(), byType), fix.device()));
    return fix;
  }

  const ModelPlan &modelPlan;
  int device;
  BudgetedSolver solver;
  std::map<std::string, std::vector<Operation *>> refused;
};

absl::Status addConstraintFixes(const ModelPlan &modelPlan, std::vector<Fix> &fixes) {
  const search::Strategy strategy = modelPlan.solution.strategy;
  BudgetedSolver solver(modelPlan.options, budget);
  for (const Constraint &dropped : modelPlan.problem.constraints()) {
    if (!solver.hasBudget())
      break;
    search::Problem problem = modelPlan.problem.unconstrained();
    for (const Constraint &constraint : modelPlan.problem.constraints())
      if (&constraint != &dropped)
        constraint.apply(problem);
    TAC_ASSIGN_OR_RETURN(const auto solution, solver.solve(problem, strategy));
    if (!solution)
      continue;
    fixes.push_back(fixTo(modelPlan, solution->plan,
                          text("without the constraint \"{0}\"", dropped.description)));
    fixes.back().set_constraint(dropped.description);
  }
  return absl::OkStatus();
}

absl::Status addSolvedFixes(const ModelPlan &modelPlan, std::vector<Fix> &fixes) {
  TAC_RETURN_IF_ERROR(addConstraintFixes(modelPlan, fixes));
  for (int device = search::host + 1; device < std::ssize(modelPlan.problem.targets()); ++device)
    TAC_RETURN_IF_ERROR(RefusalFixes(modelPlan, device).addTo(fixes));
  return absl::OkStatus();
}

} // namespace

absl::StatusOr<std::vector<Fix>> findFixes(const ModelPlan &modelPlan) {
  std::vector<Fix> fixes;
  const search::Solution &solution = modelPlan.solution;
  if (const auto us = solution.latenciesUs[static_cast<size_t>(search::Strategy::Best)];
      us && solution.strategy != search::Strategy::Best)
    fixes.push_back(fixTo(modelPlan, {.predictedUs = *us},
                          modelPlan.message.has_fastest()
                              ? "with the fastest plan in place of the simplest"
                              : "with the strategy 'best'"));
  // The other fixes run the plan's strategy again, and an applied plan has none.
  if (solution.strategy != search::Strategy::Applied)
    TAC_RETURN_IF_ERROR(addSolvedFixes(modelPlan, fixes));
  std::erase_if(fixes, [&](const Fix &fix) {
    return fix.gain_us() <= leastGain * modelPlan.message.predicted_us();
  });
  std::ranges::stable_sort(fixes, std::greater(), &Fix::gain_us);
  fixes.resize(std::min(fixes.size(), mostFixes));
  for (Fix &fix : fixes)
    for (std::string &type : *fix.mutable_types())
      type = printable(type);
  return fixes;
}

void addRemedies(v1::Explanation &explanation) {
  for (Fix &fix : *explanation.mutable_fixes())
    for (const std::string &type : fix.types()) {
      const auto isThis = [&](const v1::Optimization::Leftover &leftover) {
        return leftover.device() == fix.device() && leftover.type() == type;
      };
      const bool goes =
          explanation.has_preview() && llvm::none_of(explanation.preview().leftovers(), isThis);
      goes ? fix.add_optimizable_types(type) : fix.add_types_to_export(type);
    }
}

} // namespace tac
