#pragma once

#include "partitioner/apply/partitioned_module.h"

namespace tac {

/// How near a stock delegate comes to the plan on the whole model. `partitioned` must not be
/// outlined yet.
v1::DelegateAdvice adviseStockDelegate(const PartitionedModule &partitioned);

} // namespace tac
