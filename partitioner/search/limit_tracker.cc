#include "partitioner/search/limit_tracker.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::search {

LimitTracker::LimitTracker(const Problem &problem)
    : problem(problem), uses(problem.devices.size()) {
  for (auto [device, use] : llvm::zip(problem.devices, uses))
    use.holds.resize(device.memoryBytes ? problem.weightBytes.size() : 0);
}

bool LimitTracker::admit(const Graph &graph, const Partition &partition) {
  const Device &device = problem.devices[partition.device];
  Use &use = uses[partition.device];
  if (partition.ops.size() < device.minOps || use.partitions == device.maxPartitions)
    return false;
  if (device.memoryBytes) {
    uint64_t bytes = use.bytes;
    std::vector<int> added;
    for (const int op : partition.ops)
      for (const int weight : graph.ops[op].weights)
        if (!use.holds[weight]) {
          use.holds[weight] = true;
          bytes += problem.weightBytes[weight];
          added.push_back(weight);
        }
    if (bytes > *device.memoryBytes) {
      for (const int weight : added)
        use.holds[weight] = false;
      return false;
    }
    use.bytes = bytes;
  }
  ++use.partitions;
  return true;
}

bool LimitTracker::admitAll(const Graph &graph, const Schedule &schedule) {
  return llvm::all_of(schedule,
                      [&](const Partition &partition) { return admit(graph, partition); });
}

bool hasLimits(const Problem &problem) {
  return llvm::any_of(problem.devices, [](const Device &device) {
    return device.maxPartitions || device.memoryBytes || device.minOps > 1;
  });
}

} // namespace tac::search
