#pragma once

#include "partitioner/search/topology.h"

namespace tac::search {

/// A lower bound that takes linear time. It ignores launches, limits and the order of partitions,
/// and lets each consumer of a tensor choose the producer's device for itself, at an equal share of
/// the cost. That turns the graph into a forest, which one forward pass solves exactly.
class Relaxation {
public:
  Relaxation(const Problem &problem, const Topology &topology);

  /// No plan's compute and transfers take less.
  double totalUs() const { return total; }

  /// The part of the total that belongs to an op whose results nothing reads; else 0.
  double rootUs(int op) const { return roots[op]; }

  /// The tensor's share of its producer and all before it, with the producer on `device`.
  /// Infinite if it cannot be there. An input costs nothing, on the host.
  double sourceUs(int tensor, int device) const { return sources[(tensor * devices) + device]; }

  /// The download that keeping the tensor on `device` would save. An output's is paid regardless.
  double avoidableDownloadUs(int tensor, int device) const {
    return topology.isOutput[tensor] ? 0 : topology.graph->tensors[tensor].downloadUs[device];
  }

  /// The least cost of computing the tensor and bringing it to `device`.
  double deliveredUs(int tensor, int device) const;

private:
  const Topology &topology;
  size_t devices;
  std::vector<double> sources;
  std::vector<double> roots;
  double total = 0;
};

} // namespace tac::search
