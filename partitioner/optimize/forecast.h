#pragma once

#include "partitioner/problem/model_problem.h"
#include "partitioner/search/solver.h"

#include <tac/v1/optimization.pb.h>

namespace tac::optimizer {

/// What is predicted for a module as it is written: with no rewrites, and no constraints.
class Forecast {
public:
  /// `module` and `targets` must outlive this, and stay as they are.
  Forecast(mlir::ModuleOp module, llvm::ArrayRef<Target> targets, InputShapes shapes,
           uint32_t tripCount, const EntryRuns &entryRuns);
  /// Borrows what `known` has found out about its module. It must outlive this.
  explicit Forecast(const ModelProblem &known);

  /// Its op j of graph i is `regions[i].ops[j]`.
  const search::Problem &problem();
  /// Whether the device's stock delegate fails on some op, or goes wrong.
  bool hasFaults(int device);

  /// Must have succeeded before any of the functions below is called.
  absl::Status solve(const search::SolveOptions &options);

  const v1::Optimization::Prediction &prediction() const { return message; }
  const v1::Optimization::Delegate &delegate(int device) const {
    return message.delegates(device - 1);
  }
  bool planUses(int device) const { return (usedDevices >> device & 1) != 0; }

  /// By accelerator and op type, in the order of the graph.
  std::vector<v1::Optimization::Leftover> leftovers() const;

private:
  std::optional<ModelFacts> ownFacts;

public:
  const ModelFacts &facts;
  const std::vector<GraphRegion> regions;

private:
  llvm::ArrayRef<Target> targets;
  std::optional<search::Problem> ownProblem;
  /// Null until it is needed.
  const search::Problem *extracted = nullptr;
  bool isSolved = false;
  v1::Optimization::Prediction message;
  uint64_t usedDevices = 0;
};

} // namespace tac::optimizer
