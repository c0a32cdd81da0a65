#pragma once

// Says what goes wrong when a stock delegate is applied, in terms of the model's ops.

#include "partitioner/problem/model_problem.h"

#include <tac/v1/plan.pb.h>

namespace tac {

/// Adds to each fault's description the type of its op, and the rule that the op fails.
/// The faults must be those of `problem.unconstrained()`.
void nameCauses(const ModelProblem &problem,
                google::protobuf::RepeatedPtrField<v1::DelegateFault> &faults);

} // namespace tac
