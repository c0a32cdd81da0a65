#pragma once

// Uses the exact rewrites on the ops that a device does not run rightly.

#include "partitioner/optimize/workspace.h"
#include "partitioner/problem/graph_regions.h"
#include "partitioner/rewrites/rewrite_finder.h"
#include "partitioner/search/problem.h"

#include <llvm/ADT/StringSet.h>

namespace tac::optimizer {

struct Repair {
  /// The op's place among the regions.
  size_t graph = 0;
  size_t index = 0;
  mlir::Operation *op = nullptr;
  int device = 0;
  const RewriteTree *tree = nullptr;
};

/// Finds repairs in one state of a module. It must outlive them.
class RepairFinder {
public:
  RepairFinder(const ModelFacts &facts, llvm::ArrayRef<GraphRegion> regions,
               llvm::ArrayRef<Target> targets, const llvm::StringSet<> &skipped);

  /// For the ops on which the device's stock delegate fails or goes wrong. One that cannot run on
  /// the device is put in a form that the delegate leaves to the host.
  std::vector<Repair> forFaults(int device, double bytesLeft);
  /// For the ops that the device refuses. `problem` is that of the module as it is written.
  std::vector<Repair> forRefusals(int device, const search::Problem &problem);

private:
  /// Passes over the ops that the device runs in `problem`, which may be null.
  std::vector<Repair>
  find(int device, const search::Problem *problem,
       llvm::function_ref<const RewriteTree *(const OpView &, Verdict)> treeFor);

  const ModelFacts &facts;
  llvm::ArrayRef<GraphRegion> regions;
  llvm::ArrayRef<Target> targets;
  std::vector<int> rewrites;
  /// Without the one that only keeps an op off a device.
  std::vector<int> offloadingRewrites;
  RewriteFinder onDevice;
  RewriteFinder anywhere;
  /// What `forRefusals` gave, by device.
  std::map<int, std::vector<Repair>> refusals;
};

/// Makes the repairs for which the ledger has room. They must be for different ops.
void applyRepairs(llvm::ArrayRef<Repair> repairs, llvm::ArrayRef<Target> targets, Ledger &ledger);

} // namespace tac::optimizer
