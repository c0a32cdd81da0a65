#include "partitioner/search/verifier.h"
#include "tests/unit/small_problem.h"

#include <gmock/gmock.h>

namespace tac::search {
namespace {

using testing::HasSubstr;

/// A valid plan, for each test to break one rule of.
struct PlanVerifier : testing::Test {
  PlanVerifier() {
    problem.add({problem.add({problem.add({0}, 50, 5)}, 50, 5)}, 7, std::nullopt);
    problem.weightBytes = {60};
    ops()[0].weights = ops()[1].weights = {0};
    const double us = 100 + 2 + 10 + 7;
    plan = {{{{{1, {0, 1}}, {host, {2}}}, us, us, true}}, us, us, true};
  }

  std::vector<Op> &ops() { return problem.graphs[0].ops; }
  Schedule &partitions() { return plan.graphs[0].partitions; }
  std::string verdict() const { return verifyPlan(problem, plan).ToString(); }

  SmallProblem problem{100, 1};
  Plan plan;
};

TEST_F(PlanVerifier, AcceptsAPlanAtItsLimits) {
  problem.devices[1].maxPartitions = 1;
  problem.devices[1].minOps = 2;
  problem.devices[1].memoryBytes = 60;
  EXPECT_EQ(verdict(), "OK");
}

TEST_F(PlanVerifier, P1) {
  partitions()[1].ops = {1, 2};
  EXPECT_THAT(verdict(), HasSubstr("P1: op 1 is placed twice"));
  partitions().pop_back();
  EXPECT_THAT(verdict(), HasSubstr("P1: op 2 is in no partition"));
}

TEST_F(PlanVerifier, P2) {
  ops()[0].after = {2};
  EXPECT_THAT(verdict(), HasSubstr("P2: op 0 runs before op 2"));
  ops()[0].after = {};
  partitions()[0].ops = {1, 0};
  EXPECT_THAT(verdict(), HasSubstr("P2: op 1 runs before op 0"));
}

TEST_F(PlanVerifier, P3) {
  partitions()[1].device = 1;
  EXPECT_THAT(verdict(), HasSubstr("P3: GPU cannot run op 2"));
}

TEST_F(PlanVerifier, P4) {
  ops()[0].group = {std::nullopt, 1};
  ops()[1].group = {std::nullopt, 49};
  EXPECT_THAT(verdict(), HasSubstr("P4"));
}

TEST_F(PlanVerifier, P5) {
  problem.devices[1].minOps = 3;
  EXPECT_THAT(verdict(), HasSubstr("P5"));
}

TEST_F(PlanVerifier, P6) {
  problem.devices[1].maxPartitions = 0;
  EXPECT_THAT(verdict(), HasSubstr("P6"));
}

TEST_F(PlanVerifier, P7) {
  problem.devices[1].memoryBytes = 59;
  EXPECT_THAT(verdict(), HasSubstr("P7"));
}

TEST_F(PlanVerifier, P8) {
  problem.graphs[0].outputs.push_back(1);
  EXPECT_THAT(verdict(), HasSubstr("P8"));
}

TEST_F(PlanVerifier, P9) {
  plan.graphs[0].lowerBoundUs -= 1;
  EXPECT_THAT(verdict(), HasSubstr("P9"));
  plan.graphs[0].optimal = false;
  plan.lowerBoundUs += 1;
  EXPECT_THAT(verdict(), HasSubstr("P9"));
}

} // namespace
} // namespace tac::search
