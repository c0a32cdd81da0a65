#include "partitioner/search/beam_search.h"
#include "partitioner/search/solver.h"
#include "partitioner/search/verifier.h"
#include "partitioner/search/visit_order.h"
#include "tests/unit/exhaustive.h"
#include "tests/unit/known_plan.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>

namespace tac::search {
namespace {

constexpr double tolerance = 1e-6;

void expectBestPlan(const Problem &problem, double optimumUs) {
  const absl::StatusOr<Solution> solution = solve(problem, {});
  ASSERT_TRUE(solution.ok()) << solution.status();
  ASSERT_EQ(verifyPlan(problem, solution->plan), absl::OkStatus());
  ASSERT_NEAR(solution->plan.predictedUs, optimumUs, tolerance);
  ASSERT_TRUE(solution->plan.optimal);
  for (const auto [strategy, us] : llvm::zip(allStrategies, solution->latenciesUs)) {
    const absl::StatusOr<Solution> other = solve(problem, {.strategy = strategy});
    ASSERT_EQ(other.ok(), us.has_value());
    if (!other.ok())
      continue;
    ASSERT_EQ(verifyPlan(problem, other->plan), absl::OkStatus());
    ASSERT_GE(other->plan.predictedUs, optimumUs - tolerance);
    ASSERT_LE(other->plan.lowerBoundUs, optimumUs + tolerance);
  }
}

/// Returns how many of the problems had no valid plan.
int compareWithExhaustive(int count, const ProblemShape &shape) {
  int infeasible = 0;
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Problem problem = randomProblem(random, shape);
    if (const std::optional<double> optimumUs = exhaustiveLatency(problem)) {
      expectBestPlan(problem, *optimumUs);
    } else {
      EXPECT_TRUE(absl::IsFailedPrecondition(solve(problem, {}).status()));
      ++infeasible;
    }
  }
  return infeasible;
}

TEST(SearchProperty, MatchesExhaustiveSearch) {
  EXPECT_EQ(compareWithExhaustive(3000, {.mostOps = 9}), 0);
}

TEST(SearchProperty, MatchesExhaustiveSearchUnderLimits) {
  const int infeasible = compareWithExhaustive(4000, {.mostOps = 8, .hasLimits = true});
  EXPECT_GT(infeasible, 100);
  EXPECT_LT(infeasible, 1500);
}

TEST(SearchProperty, MatchesExhaustiveSearchWhereGraphsShareLimits) {
  EXPECT_LT(compareWithExhaustive(2000, {.mostOps = 5, .mostGraphs = 3, .hasLimits = true}), 1000);
}

// Small problems never fill the default beam, so this narrows it until most of them do.
TEST(SearchProperty, ANarrowBeamKeepsItsBoundBelowTheOptimum) {
  int missed = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    Problem problem = randomProblem(random, {.mostOps = 8, .hasLimits = seed % 2 == 0});
    problem.graphs[0].runs = 1;
    const double optimumUs = exhaustiveLatency(problem).value_or(INFINITY);
    const Topology topology = *Topology::of(problem.graphs[0]);
    const Relaxation relaxation(problem, topology);
    ASSERT_LE(relaxation.totalUs(), optimumUs + tolerance) << seed;
    const std::vector<int> order = visitOrder(topology);
    for (const size_t width : {1, 2, 5}) {
      const BeamResult result = beamSearch(problem, SearchGraph{topology, relaxation, order},
                                           {.width = width, .upperBoundUs = optimumUs + 5});
      ASSERT_LE(result.lowerBoundUs, optimumUs + tolerance) << seed;
      const double us =
          result.schedules ? latencyUs(problem, topology, result.schedules->front()) : INFINITY;
      missed += us > optimumUs + tolerance ? 1 : 0;
    }
  }
  EXPECT_GT(missed, 500);
}

TEST(SearchProperty, OnLargerProblemsNoEffortContradictsAnother) {
  for (int seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const Problem problem = randomProblem(random, {.mostOps = 60, .hasLimits = seed % 2 == 0});
    const absl::StatusOr<Solution> quick = solve(problem, {.effort = 0});
    const absl::StatusOr<Solution> thorough = solve(problem, {.effort = 0.1});
    if (!quick.ok())
      continue;
    ASSERT_TRUE(thorough.ok()) << seed;
    ASSERT_EQ(verifyPlan(problem, quick->plan), absl::OkStatus()) << seed;
    ASSERT_EQ(verifyPlan(problem, thorough->plan), absl::OkStatus()) << seed;
    ASSERT_LE(quick->plan.lowerBoundUs, thorough->plan.predictedUs + tolerance) << seed;
    for (const std::optional<double> &us : quick->latenciesUs)
      ASSERT_LE(thorough->plan.predictedUs, us.value_or(INFINITY) + tolerance) << seed;
  }
}

// A longer run: TAC_KNOWN_PLANS=200 build/bin/search-tests --gtest_filter='*KnownPlan*'
TEST(SearchProperty, LimitsThatAKnownPlanMeetsGetAPlanThatIsNoWorse) {
  const char *wanted = std::getenv("TAC_KNOWN_PLANS");
  const int count = wanted != nullptr ? std::stoi(wanted) : 12;
  for (int seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Problem problem = randomModel(random, 500 - (40 * (seed % 12)));
    const Schedules known =
        seed % 2 == 0 ? arbitraryPlan(random, problem) : planForOtherCosts(random, problem);
    const double knownUs = tightenAround(random, known, problem);
    ASSERT_EQ(verifyPartitions(problem, known), absl::OkStatus());
    const absl::StatusOr<Solution> solution = solve(problem, {});
    ASSERT_TRUE(solution.ok()) << solution.status();
    EXPECT_EQ(verifyPlan(problem, solution->plan), absl::OkStatus());
    EXPECT_LE(solution->plan.predictedUs, knownUs + tolerance);
  }
}

} // namespace
} // namespace tac::search
