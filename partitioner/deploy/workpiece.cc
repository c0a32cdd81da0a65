#include "partitioner/deploy/workpiece.h"

#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace tac {

Workpiece::Workpiece(ModuleOp module, const Placement &placement, bool isLastUse)
    : placement(placement), module(module), pieces(placement.pieces()) {
  if (isLastUse)
    return;
  IRMapping mapping;
  clone = cast<ModuleOp>(module->clone(mapping));
  this->module = *clone;
  cloneFacts = std::make_unique<ModelFacts>(*clone);
  for (Piece &piece : pieces)
    for (Operation *&op : piece.ops)
      op = mapping.lookup(op);
}

} // namespace tac
