#pragma once

#include "partitioner/search/topology.h"

namespace tac::search {

/// One of the graphs that are searched together.
struct WeightedGraph {
  const Topology *topology;
  /// How often the graph counts.
  double weight = 1;
};

} // namespace tac::search
