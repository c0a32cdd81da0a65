#pragma once

#include "partitioner/passes/piece.h"

namespace tac {

/// Gives each op that has a form that form, and updates the pieces. They must be in running order
/// already, and stay so. Facts about the module no longer hold afterwards.
void applyForms(llvm::MutableArrayRef<Piece> pieces);

} // namespace tac
