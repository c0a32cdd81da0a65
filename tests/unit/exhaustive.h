#pragma once

#include "partitioner/search/problem.h"

#include <random>

namespace tac::search {

/// The least latency of any valid plan, by trying every set of ops as the next partition. Nothing
/// if there is no valid plan. For a few ops and weights only.
std::optional<double> exhaustiveLatency(const Problem &problem);

struct ProblemShape {
  int mostOps = 8;
  int mostGraphs = 1;
  bool hasLimits = false;
};

/// With 2 to 4 devices, pins, groups, `after` edges and shared weights, its ops in any order.
Problem randomProblem(std::mt19937 &random, const ProblemShape &shape);

} // namespace tac::search
