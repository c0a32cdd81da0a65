#pragma once

#include "partitioner/search/topology.h"

namespace tac::search {

/// An order in which to sweep a graph, each op after all that need it. The sweep's work grows
/// steeply with the number of edges that cross a cut of the order, so this is the narrowest of a
/// few.
std::vector<int> sweepOrder(const Topology &topology);

} // namespace tac::search
