#pragma once

#include "partitioner/optimize/forecast.h"
#include "partitioner/optimize/workspace.h"

#include <mlir/IR/IRMapping.h>

namespace tac::optimizer {

/// One version of the model.
struct Draft {
  mlir::ModuleOp module;
  /// Null for the model as it came.
  mlir::OwningOpRef<mlir::ModuleOp> owner;
  Ledger ledger;
  /// See `Drafts::analyze`.
  std::unique_ptr<Forecast> forecast;
  size_t changesBeforeForecast = 0;
  /// See `Drafts::workspaceOf`.
  std::unique_ptr<Workspace> workspace;
  size_t changesBeforeWorkspace = 0;
};

/// Makes each step on a copy of the best draft so far, and keeps the copy if its forecast passes a
/// test. The model as it came is never changed. Copies share their weights.
class Drafts {
public:
  using Step = llvm::function_ref<absl::Status(Draft &)>;
  using Test = llvm::function_ref<bool(const Forecast &old, const Forecast &now)>;

  /// Of `options`, only the input shapes, the trip count and the signatures' weights are read. See
  /// `markAsTrial` for `areTrials`.
  Drafts(mlir::ModuleOp module, llvm::ArrayRef<Target> targets, const v1::PartitionOptions &options,
         search::SolveOptions search, Ledger ledger, bool areTrials);

  Draft &original() { return first; }
  Draft &best() { return hasChanges() ? *kept : first; }
  bool hasChanges() const { return kept != nullptr; }

  uint32_t tripCount() const;
  const search::SolveOptions &solveOptions() const { return search; }

  /// It is made anew if the draft has changed since the last call.
  Workspace &workspaceOf(Draft &draft) const;

  /// Gives the draft its forecast, anew if the draft has changed since the last call.
  absl::Status analyze(Draft &draft) const;
  /// Also solves that.
  absl::Status solve(Draft &draft) const;

  /// Returns false if the step made changes, and they were dropped. So are those that give a stock
  /// delegate its first fault. With no test, they are always kept.
  absl::StatusOr<bool> attempt(Step step, Test test);
  /// Within a step: its draft's copy of an op of the best draft.
  mlir::Operation *copyOf(mlir::Operation *op) const { return copies.lookup(op); }

private:
  llvm::ArrayRef<Target> targets;
  const v1::PartitionOptions &options;
  search::SolveOptions search;
  bool areTrials;
  Draft first;
  std::unique_ptr<Draft> kept;
  /// Of the best draft, and not yet changed. May be null.
  std::unique_ptr<Draft> copy;
  mlir::IRMapping copies;
};

} // namespace tac::optimizer
