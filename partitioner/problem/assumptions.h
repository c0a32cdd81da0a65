#pragma once

#include "partitioner/problem/input_shapes.h"
#include "partitioner/problem/sites.h"

namespace tac {

/// A sentence for each thing that the prices take for granted.
std::vector<std::string> assumptionsOf(const ModelFacts &facts, llvm::ArrayRef<Site> sites,
                                       const InputShapes &given, uint32_t tripCount);

} // namespace tac
