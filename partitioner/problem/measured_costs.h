#pragma once

// Puts what was measured on a device in the place of what the profile predicts.

#include "partitioner/problem/constraints.h"

#include <tac/v1/measurements.pb.h>

namespace tac {

constexpr uint32_t measurementsFormatVersion = 1;

/// Fails on a later format, an unknown device or op, or a time that is out of range. The other
/// functions need measurements that have passed.
absl::Status checkMeasurements(const v1::Measurements &measured, const v1::Profile &profile,
                               const search::Problem &problem);

/// Changes costs only: an op that the profile keeps off a device stays off it.
void setMeasuredCosts(const v1::Measurements &measured, search::Problem &problem);

/// Keeps ops off the devices where they were at fault. As constraints, these show in explanations
/// and in the errors of a plan that breaks them.
std::vector<Constraint> faultConstraints(const v1::Measurements &measured,
                                         const search::Problem &problem);

/// Such as "gives wrong values".
llvm::StringRef describeFault(v1::Measurements::Fault fault);

} // namespace tac
