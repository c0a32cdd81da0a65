#pragma once

#include "partitioner/search/topology.h"

namespace tac::search {

/// Divides a plan's time at the ops of one path that a device cannot run. Those ops run in the
/// path's order and outside the device's partitions, so each such partition lies within one epoch.
struct Epochs {
  /// Both ends are included.
  struct Range {
    int size() const { return last - first + 1; }
    bool overlaps(Range other) const { return first <= other.last && other.first <= last; }

    int first = 0;
    int last = 0;
  };

  std::vector<int> path;
  int count = 1;
  /// By op that the device can run, the epochs in which it may.
  std::vector<Range> ranges;
};

/// The epochs of up to `mostPaths` paths, and at least one. The first path is the one that is
/// interrupted most often; each later one passes the most interruptions that the others missed.
/// `canRun` is by op.
std::vector<Epochs> findEpochs(const Topology &topology, const std::vector<bool> &canRun,
                               size_t mostPaths);

} // namespace tac::search
