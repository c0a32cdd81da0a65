#pragma once

#include "dialect/analysis/model_facts.h"
#include "partitioner/passes/piece.h"

namespace tac {

/// Adds each marker to the piece of its producer or, without one, to the only piece that uses it.
/// Any other marker stays at the start of its block.
void attachMarkers(const ModelFacts &facts, llvm::MutableArrayRef<Piece> pieces);

} // namespace tac
