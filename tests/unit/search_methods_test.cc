// The methods that follow the beam search. Small problems never reach them through `solve`.

#include "partitioner/search/lagrangian.h"
#include "partitioner/search/linear_bound.h"
#include "partitioner/search/local_search.h"
#include "partitioner/search/solver.h"
#include "partitioner/search/verifier.h"
#include "partitioner/search/visit_order.h"
#include "tests/unit/exhaustive.h"
#include "tests/unit/known_plan.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tac::search {
namespace {

constexpr double tolerance = 1e-6;

/// A problem with what the methods need of it.
struct Prepared {
  explicit Prepared(Problem given) : problem(std::move(given)) {
    for (const Graph &graph : problem.graphs)
      topologies.push_back(*Topology::of(graph));
    for (const Topology &topology : topologies)
      graphs.push_back({&topology, topology.graph->runs});
  }

  double linearBoundUs(size_t paths) const {
    return linearBound(problem, graphs, paths,
                       {.enough = INFINITY, .nearlyEnough = INFINITY, .mostWork = 100'000})
        .boundUs;
  }

  double lagrangianBoundUs(size_t width) const {
    std::vector<Relaxation> relaxations;
    std::vector<std::vector<int>> orders;
    for (const Topology &topology : topologies) {
      relaxations.emplace_back(problem, topology);
      orders.push_back(visitOrder(topology));
    }
    std::vector<SearchGraph> searched;
    for (const auto [graph, relaxation, order] : llvm::zip(graphs, relaxations, orders))
      searched.push_back({*graph.topology, relaxation, order, graph.weight});
    return lagrangianBound(problem, searched, {.width = width, .upperBoundUs = INFINITY}).boundUs;
  }

  Problem problem;
  std::vector<Topology> topologies;
  std::vector<WeightedGraph> graphs;
};

Problem smallProblem(int seed) {
  std::mt19937 random(seed);
  return randomProblem(random, seed % 3 == 0
                                   ? ProblemShape{.mostOps = 5, .mostGraphs = 2, .hasLimits = true}
                                   : ProblemShape{.mostOps = 8, .hasLimits = seed % 3 == 1});
}

TEST(SearchMethods, NoBoundExceedsTheExhaustiveOptimum) {
  int linearMeets = 0;
  int lagrangianMeets = 0;
  int refuted = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    const Prepared prepared(smallProblem(seed));
    const double optimumUs = exhaustiveLatency(prepared.problem).value_or(INFINITY);
    const double linearUs = prepared.linearBoundUs(1 + (seed % 4));
    const double lagrangianUs = prepared.lagrangianBoundUs(seed % 2 == 0 ? 2 : 64);
    ASSERT_LE(linearUs, optimumUs + tolerance) << seed;
    ASSERT_LE(lagrangianUs, optimumUs + tolerance) << seed;
    refuted += std::isinf(linearUs) ? 1 : 0;
    linearMeets += linearUs >= 0.999 * optimumUs ? 1 : 0;
    lagrangianMeets += lagrangianUs >= 0.999 * optimumUs ? 1 : 0;
  }
  EXPECT_GT(linearMeets, 2000);
  EXPECT_GT(lagrangianMeets, 1200);
  EXPECT_GT(refuted, 100);
}

TEST(SearchMethods, RoundingDoesNotLiftTheLinearBoundWhereSomeCostsAreHuge) {
  for (int seed = 0; seed < 600; ++seed) {
    Problem problem = smallProblem(seed);
    Tensor &tensor = problem.graphs[0].tensors[seed % problem.graphs[0].tensors.size()];
    (seed % 4 == 0 ? tensor.uploadUs : tensor.downloadUs)[1] = std::pow(10.0, 10 + (seed % 21));
    const double optimumUs = exhaustiveLatency(problem).value_or(INFINITY);
    ASSERT_LE(Prepared(problem).linearBoundUs(2), optimumUs + tolerance) << seed;
  }
}

// These have paths that are interrupted many times, and ops that span many epochs.
TEST(SearchMethods, TheLinearBoundStaysBelowThePlansOfLargerProblems) {
  for (int seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    const Prepared prepared(seed % 2 == 0 ? randomModel(random, 50)
                                          : randomProblem(random, {.mostOps = 40}));
    const double planUs = solve(prepared.problem, {.effort = 0.01})->plan.predictedUs;
    ASSERT_LE(prepared.linearBoundUs(4), planUs + tolerance) << seed;
  }
}

TEST(SearchMethods, LocalSearchGivesValidPlansAndMostlyTheOptimum) {
  int feasible = 0;
  int optimal = 0;
  for (int seed = 0; seed < 1500; ++seed) {
    const Prepared prepared(smallProblem(seed));
    const std::optional<double> optimumUs = exhaustiveLatency(prepared.problem);
    Schedules start;
    for (const Topology &topology : prepared.topologies)
      start.push_back(groupByDevice(topology, firstDevices(*topology.graph, seed % 2)));
    const LocalSearchResult result = localSearch(
        prepared.problem, prepared.graphs, start,
        {.enoughUs = optimumUs.value_or(0) + tolerance, .patience = 30'000, .mostWork = 30'000});
    feasible += optimumUs ? 1 : 0;
    if (!result.schedules)
      continue;
    ASSERT_EQ(verifyPartitions(prepared.problem, *result.schedules), absl::OkStatus()) << seed;
    double us = 0;
    for (const auto [graph, schedule] : llvm::zip(prepared.graphs, *result.schedules))
      us += graph.weight * latencyUs(prepared.problem, *graph.topology, schedule);
    optimal += us <= *optimumUs + tolerance ? 1 : 0;
  }
  EXPECT_GE(optimal, 0.99 * feasible);
}

} // namespace
} // namespace tac::search
