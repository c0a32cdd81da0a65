#pragma once

#include "partitioner/search/topology.h"

namespace tac::search {

/// An order in which to place the ops, each after all of its successors. The number of states grows
/// exponentially with the number of edges on the frontier, so this tries three orders and returns
/// the one with the least estimated work.
std::vector<int> visitOrder(const Topology &topology);

} // namespace tac::search
