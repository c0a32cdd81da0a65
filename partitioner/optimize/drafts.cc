#include "partitioner/optimize/drafts.h"

#include "partitioner/problem/signature_calls.h"
#include "partitioner/rewrites/replacement.h"

using namespace mlir;

namespace tac::optimizer {
namespace {

bool hasNewFault(const Forecast &old, const Forecast &now) {
  const auto isFaulty = [](const v1::Optimization::Delegate &own) {
    return own.fails_to_load() || own.wrong_ops() > 0;
  };
  return !llvm::equal(
      old.prediction().delegates(), now.prediction().delegates(),
      [&](const auto &before, const auto &after) { return isFaulty(before) || !isFaulty(after); });
}

} // namespace

Drafts::Drafts(ModuleOp module, ArrayRef<Target> targets, const v1::PartitionOptions &options,
               search::SolveOptions search, Ledger ledger, bool areTrials)
    : targets(targets), options(options), search(std::move(search)), areTrials(areTrials),
      first{.module = module, .ledger = std::move(ledger)} {}

uint32_t Drafts::tripCount() const {
  return options.has_trip_count() ? options.trip_count() : defaultTripCount;
}

Workspace &Drafts::workspaceOf(Draft &draft) const {
  if (std::exchange(draft.changesBeforeWorkspace, draft.ledger.total) != draft.ledger.total)
    draft.workspace.reset();
  if (!draft.workspace)
    draft.workspace = std::make_unique<Workspace>(draft.module, targets, draft.ledger);
  return *draft.workspace;
}

absl::Status Drafts::analyze(Draft &draft) const {
  if (std::exchange(draft.changesBeforeForecast, draft.ledger.total) == draft.ledger.total &&
      draft.forecast)
    return absl::OkStatus();
  TAC_ASSIGN_OR_RETURN(InputShapes shapes,
                       resolveInputShapes(draft.module, options.input_shapes()));
  TAC_ASSIGN_OR_RETURN(const EntryRuns entryRuns,
                       readSignatureWeights(CallGraph(draft.module), options));
  draft.forecast =
      std::make_unique<Forecast>(draft.module, targets, std::move(shapes), tripCount(), entryRuns);
  return absl::OkStatus();
}

absl::Status Drafts::solve(Draft &draft) const {
  TAC_RETURN_IF_ERROR(analyze(draft));
  return draft.forecast->solve(search);
}

absl::StatusOr<bool> Drafts::attempt(Step step, Test test) {
  if (!copy) {
    copies.clear();
    auto module = cast<ModuleOp>(best().module->clone(copies));
    if (areTrials)
      markAsTrial(module);
    copy =
        std::make_unique<Draft>(Draft{.module = module, .owner = module, .ledger = best().ledger});
  }
  TAC_RETURN_IF_ERROR(step(*copy));
  if (copy->ledger.total == best().ledger.total)
    return true;
  std::unique_ptr<Draft> draft = std::move(copy);
  draft->workspace.reset();
  if (test) {
    TAC_RETURN_IF_ERROR(solve(best()));
    TAC_RETURN_IF_ERROR(solve(*draft));
    if (hasNewFault(*best().forecast, *draft->forecast) ||
        !test(*best().forecast, *draft->forecast))
      return false;
  }
  kept = std::move(draft);
  return true;
}

} // namespace tac::optimizer
