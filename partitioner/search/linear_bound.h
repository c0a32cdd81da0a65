#pragma once

#include "partitioner/search/limit_prices.h"
#include "partitioner/search/linear_program.h"
#include "partitioner/search/weighted_graph.h"

namespace tac::search {

struct LinearBound {
  /// No plan that meets the limits is faster. Infinite if there is no such plan.
  double boundUs = 0;
  /// What one more partition or byte would save in the linear program.
  LimitPrices prices;
  /// By graph and op, the device that has the largest share of it.
  std::vector<std::vector<int>> devices;
  /// More paths would give another program.
  bool hasMorePaths = false;
  uint64_t work = 0;
};

/// A lower bound that sees launches and all limits, and whose work does not depend on how wide the
/// graphs are. A linear program gives each op shares of the host, and of each accelerator in each
/// of the op's epochs. Ops of different epochs share no launch and no upload. Each of up to
/// `mostPaths` paths divides the time into epochs of its own, and all of those must agree.
///
/// Each op must have a device that can run it.
LinearBound linearBound(const Problem &problem, llvm::ArrayRef<WeightedGraph> graphs,
                        size_t mostPaths, LinearProgram::Options options);

} // namespace tac::search
