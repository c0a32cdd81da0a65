#include "partitioner/explain/choices.h"

#include "partitioner/rewrites/catalogue.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

using Choice = v1::Explanation::Choice;

std::string limitsOf(const search::Problem &problem) {
  search::Problem devices{.devices = problem.devices};
  return llvm::join(
      llvm::map_range(takeLimits(devices), [](const Constraint &r) { return r.description; }),
      ", ");
}

std::string firstOf(const google::protobuf::RepeatedPtrField<std::string> &sentences) {
  return sentences.size() == 1 ? sentences[0]
                               : text("{0} (and {1} more)", sentences[0], sentences.size() - 1);
}

std::string verdictOn(const Choice &choice) {
  if (!choice.has_cost_us())
    return firstOf(choice.refusals());
  if (!choice.has_loss_us())
    return firstOf(choice.constraints());
  if (choice.loss_us() == 0)
    return "moving it would gain nothing";
  if (choice.loss_us() < 0)
    return "moving it would gain " + duration(-choice.loss_us());
  return text("moving it would lose {0}{1}", choice.solved() ? "" : "up to ",
              duration(choice.loss_us()));
}

} // namespace

Choices::Choices(const ModelPlan &modelPlan, Losses losses)
    : modelPlan(modelPlan), losses(std::move(losses)),
      limits(limitsOf(modelPlan.problem.constrained())) {
  const search::Problem &original = modelPlan.problem.unconstrained();
  std::optional<search::Problem> scratch;
  for (const Constraint &constraint : modelPlan.problem.constraints()) {
    constraint.apply(scratch ? *scratch : scratch.emplace(original));
    const auto compare = [&](size_t graph, size_t op) {
      for (int device = 0; device < original.deviceCount(); ++device)
        if (original.graphs[graph].ops[op].runsOn(device) &&
            !scratch->graphs[graph].ops[op].runsOn(device))
          bans[{graph, op, device}].push_back(&constraint);
    };
    for (const auto [graph, op] : constraint.ops) {
      compare(graph, op);
      scratch->graphs[graph].ops[op] = original.graphs[graph].ops[op];
    }
    if (!constraint.ops.empty())
      continue;
    for (const auto [graph, before, after] : llvm::enumerate(original.graphs, scratch->graphs))
      // Merging ops renumbers them, and may reorder them.
      if (llvm::equal(before.ops, after.ops,
                      [](const auto &a, const auto &b) { return a.outputs == b.outputs; }))
        for (size_t op = 0; op < before.ops.size(); ++op)
          compare(graph, op);
    scratch.reset();
  }
}

Choice Choices::choiceOf(const OpAddress &address, const Assignment &assignment, int device) const {
  const GraphRegion &region = modelPlan.problem.regions()[address.graph];
  const Target &target = modelPlan.problem.targets()[device];
  Choice choice;
  choice.set_device(target.device.name());
  if (device != search::host) {
    const OpView view = modelPlan.problem.facts().view(region.ops[address.op]);
    for (const Objection &objection : target.rules.objections(view, modelPlan.problem.facts())) {
      choice.add_refusals(objection.sentence);
      v1::Explanation::Objection &own = *choice.add_objections();
      own.set_outcome(objection.outcome);
      own.set_reason(objection.sentence);
      own.set_evidence(objection.evidence);
      own.set_runtime(printable(objection.runtime));
    }
    if (region.isHostOnly)
      choice.add_refusals("its graph only sets up state, or is the body of an op on the host");
  }
  const std::optional<double> costUs =
      modelPlan.problem.unconstrained().graphs[address.graph].ops[address.op].costUs[device];
  if (!costUs) {
    if (choice.refusals().empty())
      choice.add_refusals("the device has no price for it");
    return choice;
  }
  choice.set_cost_us(*costUs);
  if (const RewriteTree *rewrite =
          modelPlan.problem.rewriteOf(address.graph, static_cast<int>(address.op), device))
    choice.set_rewrite(llvm::join(llvm::map_to_vector(rewrite->steps(), rewriteName), ", "));
  if (device == assignment.device)
    return choice;

  const Loss &loss = losses[address.graph][assignment.id][device];
  if (loss.us) {
    choice.set_loss_us(*loss.us);
    choice.set_solved(loss.isSolved);
  } else if (loss.isSolved) {
    choice.add_constraints("no plan with it there was found within the limits: " + limits);
  } else if (const auto found = bans.find({address.graph, address.op, device});
             found != bans.end()) {
    for (const Constraint *constraint : found->second)
      choice.add_constraints("constraint: " + constraint->description);
  } else {
    choice.add_constraints("a split model keeps it with ops that share its state, and they cannot "
                           "all run there");
  }
  return choice;
}

std::string Choices::reasonFor(const v1::Explanation::Op &op) const {
  std::vector<std::string> parts;
  for (const Choice &choice : op.choices())
    if (choice.device() != op.device())
      parts.push_back(text("{0}: {1}", choice.device(), verdictOn(choice)));
  if (parts.empty())
    return "no other device is in use";
  const auto isOpen = [](const Choice &choice) { return choice.has_loss_us(); };
  if (modelPlan.solution.strategy != search::Strategy::Best && llvm::any_of(op.choices(), isOpen))
    parts.push_back(
        modelPlan.solution.strategy == search::Strategy::Applied
            ? text("the {0} plan puts it here", modelPlan.message.strategy())
            : text("the strategy '{0}' does not look at cost", modelPlan.message.strategy()));
  return llvm::join(parts, "; ");
}

void Choices::describe(const OpAddress &address, const Assignment &assignment,
                       v1::Explanation::Op &message) const {
  for (int device = 0; device < modelPlan.problem.constrained().deviceCount(); ++device)
    *message.add_choices() = choiceOf(address, assignment, device);
  message.set_device(message.choices(assignment.device).device());
  message.set_cost_us(message.choices(assignment.device).cost_us());
  message.set_reason(reasonFor(message));
}

} // namespace tac
