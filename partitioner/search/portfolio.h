#pragma once

#include "partitioner/search/baselines.h"
#include "partitioner/search/solver.h"

#include <cmath>

namespace tac::search {

/// Sums of the same times in another order differ by less than this.
inline double roundingUs(double us) { return std::isinf(us) ? 0 : (1e-10 * us) + 1e-9; }

/// The best known plan for some graphs, and a lower bound on the optimum.
struct Outcome {
  bool isProven() const { return boundUs >= latencyUs - (2 * roundingUs(latencyUs)); }

  std::optional<Schedules> schedules;
  double latencyUs = INFINITY;
  double boundUs = 0;
  uint64_t work = 0;
};

enum class Methods : std::uint8_t { BeamOnly, All };

/// Searches one graph, or several that compete for the devices' limits. Each method runs only if
/// those before it left a gap between the plan and the bound. A lone graph counts once, whatever
/// its `runs`.
///
/// The `seeds` are valid but for the limits. Of equally fast ones, the first wins.
Outcome runPortfolio(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                     std::vector<Schedules> seeds, double knownBoundUs, Methods methods,
                     const SolveOptions &options);

} // namespace tac::search
