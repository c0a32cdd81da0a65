#include "partitioner/search/solver.h"
#include "partitioner/search/verifier.h"
#include "tests/unit/small_problem.h"

#include <gtest/gtest.h>

namespace tac::search {
namespace {

constexpr int gpu = 1;
constexpr std::nullopt_t unsupported = std::nullopt;

Plan planFor(const Problem &problem, Strategy strategy = Strategy::Best) {
  const Plan plan = solve(problem, {.strategy = strategy}).value().plan;
  EXPECT_EQ(verifyPlan(problem, plan), absl::OkStatus());
  return plan;
}

TEST(Search, MovesASideBranchToShareALaunch) {
  SmallProblem problem(100, 1);
  const int trunk = problem.add({0}, 500, 10);
  const int onHost = problem.add({trunk}, 5, unsupported);
  const int side = problem.add({0}, 50, 10);
  problem.add({onHost, side}, 5, unsupported);
  const Plan plan = planFor(problem);
  EXPECT_EQ(plan.graphs[0].partitions, (Schedule{{gpu, {0, 2}}, {host, {1, 3}}}));
  EXPECT_EQ(plan.predictedUs, 100 + 20 + 3 + 10);
}

TEST(Search, ATieStaysOnTheHost) {
  SmallProblem problem(8, 1);
  problem.add({0}, 20, 10);
  EXPECT_EQ(planFor(problem).graphs[0].partitions, (Schedule{{host, {0}}}));
}

TEST(Search, AGraphWithNoOpsHasAnEmptyPlan) {
  const Plan plan = planFor(SmallProblem(1, 1));
  EXPECT_TRUE(plan.optimal && plan.graphs[0].partitions.empty());
}

TEST(Search, TheDelegateTakesItsLargestPieces) {
  SmallProblem problem(0, 0);
  int tensor = 0;
  for (const bool isSupported : {true, false, true, true, true, false, true, true})
    tensor = problem.add({tensor}, 10, isSupported ? std::optional(1.0) : unsupported);
  const auto offloadedOps = [&] {
    return (80 - planFor(problem, Strategy::Delegate).predictedUs) / 9;
  };
  EXPECT_EQ(offloadedOps(), 3);
  problem.devices[gpu].delegateMaxPartitions = 4;
  EXPECT_EQ(offloadedOps(), 6);
  problem.devices[gpu].delegateMinOps = 2;
  EXPECT_EQ(offloadedOps(), 5);
  problem.graphs[0].hasDynamicTensors = true;
  EXPECT_EQ(offloadedOps(), 0);
}

TEST(Search, ProvesAChainOfAHundredThousandOps) {
  SmallProblem problem(2, 1);
  int tensor = 0;
  for (int op = 0; op < 100'000; ++op)
    tensor = problem.add({tensor}, 10, op % 2 == 0 ? std::optional(1.0) : unsupported);
  const Plan plan = planFor(problem);
  EXPECT_TRUE(plan.optimal);
  EXPECT_EQ(plan.predictedUs, 50'000 * (10 + 5));
}

TEST(Search, SolvesAThousandBranchesIntoOneOp) {
  SmallProblem problem(50, 1);
  std::vector<int> ends;
  ends.reserve(1000);
  for (int branch = 0; branch < 1000; ++branch)
    ends.push_back(problem.add({problem.add({0}, 10, 1)}, branch % 2 == 0 ? 1 : 10, 3));
  problem.add(ends, 5, unsupported);
  const Plan plan = planFor(problem);
  EXPECT_EQ(plan.predictedUs, 50 + 1 + (500 * (1 + 1 + 1)) + (500 * (1 + 3 + 1)) + 5);
}

TEST(Search, ProvesAGraphWithHundredsOfSharedTensorsOpenAtOnce) {
  SmallProblem problem(10, 1);
  std::vector<int> layer;
  layer.reserve(300);
  for (int op = 0; op < 300; ++op)
    layer.push_back(problem.add({0}, 20, 1));
  problem.add({problem.add(layer, 5, unsupported)}, 5, 1);
  problem.add(layer, 5, unsupported);
  const Plan plan = planFor(problem);
  const double optimumUs = 10 + 1 + (300 * 2) + 15;
  EXPECT_EQ(plan.predictedUs, optimumUs);
  EXPECT_TRUE(plan.optimal);
}

// A branch that is placed last keeps every partition open, so a state runs out of room for them.
TEST(Search, MoreOpenStagesThanTheWindowHolds) {
  SmallProblem problem(2, 1);
  int tensor = 0;
  for (int op = 0; op < 200; ++op)
    tensor = problem.add({tensor}, 10, op % 2 == 0 ? std::optional(1.0) : unsupported);
  problem.add({problem.addTensor()}, 10, 1);
  const double optimumUs = (100 * 15) + 3;
  const Plan plan = planFor(problem);
  EXPECT_EQ(plan.predictedUs, optimumUs);
  EXPECT_NEAR(plan.lowerBoundUs, optimumUs, 1);
}

/// Each step projects its own slice of one input, and every fourth has an op for the host alone.
SmallProblem unrolledNetwork(int steps) {
  SmallProblem problem(500, 60);
  problem.add({0}, 30 * steps, 5 * steps);
  int state = problem.addTensor();
  std::vector<int> states;
  for (int step = 0; step < steps; ++step) {
    const int slice = problem.addTensor();
    problem.graphs[0].ops[0].outputs.push_back(slice);
    state = problem.add({problem.add({slice}, 300, 100), problem.add({state}, 300, 100)}, 90, 10);
    if (step % 4 == 3)
      state = problem.add({state}, 50, unsupported);
    states.push_back(state);
  }
  problem.add(states, 10, unsupported);
  return problem;
}

TEST(Search, BoundsAnUnrolledNetworkClosely) {
  constexpr int steps = 400;
  const Plan plan = planFor(unrolledNetwork(steps));
  // The GPU takes all that it can, four steps at a time. Each state is downloaded, and each slice
  // after the first four goes through the host.
  const double byHandUs =
      (steps * (5 + 210 + 60)) + ((steps - 4) * 120) + ((steps / 4.0) * (500 + 60 + 50)) + 60 + 10;
  EXPECT_LE(plan.predictedUs, byHandUs);
  EXPECT_GE(plan.lowerBoundUs, 0.999 * plan.predictedUs);
}

TEST(Search, ProvesThatPinsNeedMorePartitionsThanAllowedOnAWideGraph) {
  SmallProblem problem = unrolledNetwork(400);
  for (Op &op : problem.graphs[0].ops)
    if (op.inputs.size() == 2)
      op.costUs[host].reset();
  problem.devices[gpu].maxPartitions = 100;
  EXPECT_TRUE(solve(problem, {}).ok());
  problem.devices[gpu].maxPartitions = 90;
  EXPECT_TRUE(absl::IsFailedPrecondition(solve(problem, {}).status()));
}

TEST(Search, EveryMethodRepeatsItselfAndStopsWhenCancelled) {
  SmallProblem problem = unrolledNetwork(40);
  problem.devices[gpu].minOps = 14;
  problem.devices[gpu].maxPartitions = 3;
  int allPolls = 0;
  const Solution first =
      *solve(problem, {.effort = 0.1, .isCancelled = [&] { return ++allPolls < 0; }});
  const Solution second = *solve(problem, {.effort = 0.1});
  EXPECT_EQ(first.plan.graphs[0].partitions, second.plan.graphs[0].partitions);
  EXPECT_EQ(first.work, second.work);
  for (int allowed = 0; allowed < allPolls; allowed += 1 + (allPolls / 20)) {
    int polls = 0;
    const auto isCancelled = [&] { return ++polls > allowed; };
    EXPECT_TRUE(
        absl::IsCancelled(solve(problem, {.effort = 0.1, .isCancelled = isCancelled}).status()));
    EXPECT_LT(polls, allowed + 10);
  }
}

TEST(Search, StopsWhenCancelled) {
  SmallProblem problem(2, 1);
  int tensor = 0;
  for (int op = 0; op < 1000; ++op)
    tensor = problem.add({tensor}, 10, op % 2 == 0 ? std::optional(1.0) : unsupported);
  int polls = 0;
  EXPECT_TRUE(
      absl::IsCancelled(solve(problem, {.isCancelled = [&] { return ++polls > 10; }}).status()));
  EXPECT_LT(polls, 20);
}

} // namespace
} // namespace tac::search
