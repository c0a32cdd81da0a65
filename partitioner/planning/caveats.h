#pragma once

// What a reader should know before trusting a plan's predicted time.

#include "cost_models/target.h"
#include "hardware/onnx_runtime.h"
#include "partitioner/problem/graph_regions.h"
#include "partitioner/search/solver.h"

#include <tac/v1/plan.pb.h>

namespace tac {

/// Says how much of the plan's time rests on estimated coefficients. `problem` is the one solved.
void noteEstimates(const search::Problem &problem, const search::Solution &solution,
                   llvm::ArrayRef<Target> targets, v1::Plan &plan);

/// Names the devices whose costs describe the other runtime, and those that this one cannot use.
void noteBorrowedCosts(llvm::ArrayRef<Target> targets, Runtime runtime, v1::Plan &plan);

/// Names the ops whose costs are guesses. `problem` has an op for each op of `regions`.
void noteGuesses(const search::Problem &problem, llvm::ArrayRef<GraphRegion> regions,
                 llvm::ArrayRef<Target> targets, v1::Plan &plan);

/// The code of a custom op that stock LiteRT cannot run on the CPU. Nothing for any other op.
std::optional<std::string> missingStockKernel(mlir::Operation *op);

} // namespace tac
