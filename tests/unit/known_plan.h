#pragma once

#include "partitioner/search/baselines.h"

#include <random>

namespace tac::search {

/// One graph or two, from chains to wide ones with long edges, on 2 to 4 devices that each lack
/// some ops. The host can run every op, and there are no limits.
Problem randomModel(std::mt19937 &random, int opCount);

/// A valid plan that ignores costs: a random running order, cut at random.
Schedules arbitraryPlan(std::mt19937 &random, const Problem &problem);

/// The search's plan for other costs, so a good one but not the best.
Schedules planForOtherCosts(std::mt19937 &random, Problem problem);

/// Pins some ops to their devices in `plan`, and sets limits that it only just meets. Returns its
/// latency.
double tightenAround(std::mt19937 &random, const Schedules &plan, Problem &problem);

} // namespace tac::search
