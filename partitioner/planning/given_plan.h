#pragma once

#include "partitioner/problem/model_problem.h"
#include "partitioner/search/solver.h"

#include <tac/v1/plan.pb.h>

namespace tac {

/// Checks a saved or edited plan against the model and the verifier, and predicts its times afresh.
/// A plan that does not fit is INVALID_ARGUMENT, which names the graph and the op or partition.
absl::StatusOr<search::Solution>
evaluateGivenPlan(const ModelProblem &problem, const v1::Plan &given, search::SolveOptions options);

} // namespace tac
