#pragma once

#include "dialect/analysis/model_facts.h"

namespace tac {

/// How often the body of `loop` runs, if constants decide it: the condition compares counters that
/// start at a constant and move by a constant on each trip. Nothing for any other loop.
std::optional<int64_t> constantTripCount(mlir::Operation *loop, const ModelFacts &facts);

} // namespace tac
