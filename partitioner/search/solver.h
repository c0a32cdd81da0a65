#pragma once

#include "partitioner/search/topology.h"

#include <functional>

namespace tac::search {

/// `Applied` stands for a plan that was given, and that no other strategy's latency matches.
enum class Strategy : std::uint8_t { Best, Delegate, FirstFit, HostOnly, Applied };

constexpr std::array allStrategies = {Strategy::Best, Strategy::Delegate, Strategy::FirstFit,
                                      Strategy::HostOnly};

/// "best", "delegate", "first-fit", "host-only" or "applied".
llvm::StringRef nameOf(Strategy strategy);

struct SolveOptions {
  Strategy strategy = Strategy::Best;
  /// Multiplies the work that the search may do. 0 leaves one narrow pass.
  double effort = 1;
  /// Polled often; may be empty.
  std::function<bool()> isCancelled;
};

struct Solution {
  Strategy strategy = Strategy::Best;
  /// The plan of `strategy`. Its lower bound always comes from the search.
  Plan plan;
  /// For each of `allStrategies`; nothing where it cannot meet the constraints.
  std::array<std::optional<double>, allStrategies.size()> latenciesUs;
  /// By graph.
  std::vector<Topology> topologies;
  /// The work that the search did, in the units of its budget.
  uint64_t work = 0;
};

/// Equal arguments give equal results. `problem` must outlive the solution. The plan of
/// `Strategy::Delegate` may hold ops with wrong values; verify it after `allowWrongOps`.
///
/// FAILED_PRECONDITION: no plan meets the constraints. RESOURCE_EXHAUSTED: none was found, but one
/// may exist. INVALID_ARGUMENT: a graph has a cycle, or the strategy cannot meet the constraints.
absl::StatusOr<Solution> solve(const Problem &problem, const SolveOptions &options);

/// As `solve`, but the plan is `given`, which has passed `verifyPartitions`. The search still runs,
/// for the bound and the baselines. The plan keeps the name of `options.strategy` if it has that
/// strategy's latency.
absl::StatusOr<Solution> evaluate(const Problem &problem, std::vector<Schedule> given,
                                  const SolveOptions &options);

/// Whether it can be proven that no plan meets the constraints. The graphs must have no cycles.
bool isInfeasible(const Problem &problem, const SolveOptions &options);

} // namespace tac::search
