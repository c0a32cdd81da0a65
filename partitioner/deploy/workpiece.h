#pragma once

#include "partitioner/placement.h"

#include <mlir/IR/OwningOpRef.h>

namespace tac {

/// A module in the plan's order, with its pieces, that one output form may change as it likes.
class Workpiece {
public:
  /// Works on a clone, unless this is the last use of `module` and `placement`.
  Workpiece(mlir::ModuleOp module, const Placement &placement, bool isLastUse);

  const ModelFacts &facts() const { return cloneFacts ? *cloneFacts : placement.facts(); }

  const Placement &placement;
  mlir::ModuleOp module;
  /// As `placement.pieces()`, in this module.
  std::vector<Piece> pieces;

private:
  mlir::OwningOpRef<mlir::ModuleOp> clone;
  std::unique_ptr<ModelFacts> cloneFacts;
};

} // namespace tac
