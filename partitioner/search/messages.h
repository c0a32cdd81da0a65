#pragma once

// Problems and plans as protocol buffers.

#include "partitioner/search/solver.h"

#include <tac/v1/plan.pb.h>
#include <tac/v1/problem.pb.h>

namespace tac::search {

/// Checks every index, name and cost. Errors name the graph and the op or tensor.
absl::StatusOr<Problem> fromMessage(const v1::Problem &message);

v1::Problem toMessage(const Problem &problem);

v1::Plan toMessage(const Problem &problem, const Solution &solution);

/// Adds one for each stock delegate that fails or gives wrong values with its default options.
void addDelegateFaults(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                       google::protobuf::RepeatedPtrField<v1::DelegateFault> &faults);

/// Adds the baseline "stock", and the faults of stock delegates. `problem` is the model as it came,
/// and `isConstrained` says that the plan was found under more than that.
void addStockBaseline(const Problem &problem, llvm::ArrayRef<Topology> graphs, bool isConstrained,
                      v1::Plan &plan);

constexpr uint32_t planFormatVersion = 1;

/// Fails if the plan is from a later release, and would be misread.
absl::Status checkFormatVersion(const v1::Plan &plan);

} // namespace tac::search
