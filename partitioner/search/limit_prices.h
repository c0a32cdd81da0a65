#pragma once

#include "partitioner/search/problem.h"

namespace tac::search {

/// What it costs to use, or to break, the limits of one device.
struct LimitPrice {
  double partitionUs = 0;
  double byteUs = 0;
  /// For each op that a partition lacks to reach `minOps`.
  double missingOpUs = 0;
};

using LimitPrices = PerDevice<LimitPrice>;

} // namespace tac::search
