#pragma once

#include "partitioner/explain/layout.h"

namespace tac {

/// The constants beyond fp16's range that are read by ops which a device could compute in fp16.
/// Reads all weights of such ops.
std::vector<v1::Explanation::Overflow> findOverflows(const ModelPlan &modelPlan,
                                                     const Assignments &assignments);

} // namespace tac
