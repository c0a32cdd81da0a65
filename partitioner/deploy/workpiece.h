#pragma once

#include "partitioner/placement.h"
#include "partitioner/search/baselines.h"

#include <mlir/IR/OwningOpRef.h>

namespace tac {

/// A workpiece as a runtime meets it: the rewrites are made, and there are none to choose.
struct WrittenProblem {
  std::vector<Site> sites;
  search::Problem problem;
  /// The pieces.
  search::Schedules schedules;
};

/// A module in the plan's order and with the plan's rewrites, that one output form may change as it
/// likes.
class Workpiece {
public:
  /// Works on a clone, unless this is the last use of `module` and `placement`.
  Workpiece(mlir::ModuleOp module, const Placement &placement, bool isLastUse);

  const ModelFacts &facts() const { return ownFacts ? *ownFacts : placement.facts(); }

  /// Only before the pieces are outlined.
  WrittenProblem asWritten() const;

  /// How near a stock delegate comes to the plan on this module. Only before it is outlined.
  v1::DelegateAdvice delegateAdvice() const;

  const Placement &placement;
  mlir::ModuleOp module;
  /// As `placement.pieces()`, in this module.
  std::vector<Piece> pieces;

private:
  mlir::OwningOpRef<mlir::ModuleOp> clone;
  std::unique_ptr<ModelFacts> ownFacts;
};

} // namespace tac
