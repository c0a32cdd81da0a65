#pragma once

#include "dialect/analysis/model_facts.h"
#include "partitioner/passes/piece.h"

namespace tac {

/// Puts the ops of each block in the order of its pieces, which are adjacent and cover it, with
/// each constant just before its first user.
void reorder(const ModelFacts &facts, llvm::ArrayRef<Piece> pieces);

} // namespace tac
