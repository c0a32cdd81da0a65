#pragma once

#include "partitioner/problem/graph_regions.h"
#include "partitioner/problem/input_shapes.h"

namespace tac {

/// A sentence for each thing that the predicted costs take for granted.
std::vector<std::string> assumptionsOf(const ModelFacts &facts, llvm::ArrayRef<GraphRegion> regions,
                                       const InputShapes &given, uint32_t tripCount);

} // namespace tac
