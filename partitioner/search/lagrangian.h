#pragma once

#include "partitioner/search/beam_search.h"

namespace tac::search {

struct LagrangianResult {
  /// No plan that meets the limits is faster.
  double boundUs = 0;
  /// The prices that gave the bound.
  LimitPrices prices;
  /// The last plan that met the limits on partitions and memory, and the last that did not.
  std::optional<Schedules> within;
  std::optional<Schedules> beyond;
  uint64_t work = 0;
};

/// Charges for partitions and bytes instead of limiting them, and lets the beam search solve that
/// easier problem. Its optimum, less the worth of the limits, is a lower bound at any prices. They
/// start at `options.prices`, rise while a limit is broken and fall while it is not.
///
/// `options.mostWork` is for all passes together.
LagrangianResult lagrangianBound(const Problem &problem, llvm::ArrayRef<SearchGraph> graphs,
                                 const BeamOptions &options);

} // namespace tac::search
