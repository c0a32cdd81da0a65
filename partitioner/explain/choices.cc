#include "partitioner/explain/choices.h"

#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

using Choice = v1::Explanation::Choice;

std::string limitsOf(const search::Problem &problem) {
  search::Problem devices{.devices = problem.devices};
  return llvm::join(
      llvm::map_range(takeLimits(devices), [](const Restriction &r) { return r.description; }),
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

Choices::Choices(const Placement &placement, Losses losses)
    : placement(placement), losses(std::move(losses)), limits(limitsOf(placement.solved())) {
  for (const Restriction &restriction : placement.restrictions()) {
    search::Problem problem = placement.priced();
    restriction.apply(problem);
    for (const auto [graph, before, after] :
         llvm::enumerate(placement.priced().graphs, problem.graphs)) {
      // Merging ops renumbers them, and may reorder them.
      if (!llvm::equal(before.ops, after.ops,
                       [](const auto &a, const auto &b) { return a.outputs == b.outputs; }))
        continue;
      for (const auto [op, was, is] : llvm::enumerate(before.ops, after.ops))
        for (int device = 0; device < problem.deviceCount(); ++device)
          if (was.runsOn(device) && !is.runsOn(device))
            bans[{graph, op, device}].push_back(&restriction);
    }
  }
}

Choice Choices::choiceOf(const OpAddress &address, const Seat &seat, int device) const {
  const Site &site = placement.sites()[address.graph];
  const Target &target = placement.targets()[device];
  Choice choice;
  choice.set_device(target.device.name());
  if (device != search::host) {
    const OpView view = placement.facts().view(site.ops[address.op]);
    for (std::string &refusal : target.rules.refusals(view, placement.facts()))
      choice.add_refusals(std::move(refusal));
    if (site.isHostOnly)
      choice.add_refusals("its graph only sets up state, or is the body of an op on the host");
  }
  const std::optional<double> costUs =
      placement.priced().graphs[address.graph].ops[address.op].costUs[device];
  if (!costUs) {
    if (choice.refusals().empty())
      choice.add_refusals("the device has no price for it");
    return choice;
  }
  choice.set_cost_us(*costUs);
  choice.set_rewrite(placement.rewriteOf(address.graph, static_cast<int>(address.op), device));
  if (device == seat.device)
    return choice;

  const Loss &loss = losses[address.graph][seat.unit][device];
  if (loss.us) {
    choice.set_loss_us(*loss.us);
    choice.set_solved(loss.isSolved);
  } else if (loss.isSolved) {
    choice.add_constraints("no plan with it there was found within the limits: " + limits);
  } else if (const auto found = bans.find({address.graph, address.op, device});
             found != bans.end()) {
    for (const Restriction *restriction : found->second)
      choice.add_constraints("constraint: " + restriction->description);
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
  if (placement.searchOptions().strategy != search::Strategy::Best &&
      llvm::any_of(op.choices(), isOpen))
    parts.push_back(text("the strategy '{0}' does not look at cost", placement.plan().strategy()));
  return llvm::join(parts, "; ");
}

void Choices::describe(const OpAddress &address, const Seat &seat,
                       v1::Explanation::Op &message) const {
  for (int device = 0; device < placement.solved().deviceCount(); ++device)
    *message.add_choices() = choiceOf(address, seat, device);
  message.set_device(message.choices(seat.device).device());
  message.set_cost_us(message.choices(seat.device).cost_us());
  message.set_reason(reasonFor(message));
}

} // namespace tac
