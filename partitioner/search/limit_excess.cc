#include "partitioner/search/limit_excess.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::search {

LimitExcess::LimitExcess(const Problem &problem, const LimitPrices &prices)
    : problem(problem), prices(prices), uses(problem.devices.size()) {
  for (int index = host + 1; index < problem.deviceCount(); ++index) {
    const Device &device = problem.devices[index];
    uses[index].readers.resize(device.memoryBytes ? problem.weightBytes.size() : 0);
    if (device.maxPartitions || device.memoryBytes || device.minOps > 1)
      limited.push_back(index);
  }
}

void LimitExcess::countOp(const Op &op, int device, int change) {
  Use &use = uses[device];
  if (use.readers.empty())
    return;
  for (const int weight : op.weights) {
    use.bytes -= use.readers[weight] > 0 ? problem.weightBytes[weight] : 0;
    use.readers[weight] += change;
    use.bytes += use.readers[weight] > 0 ? problem.weightBytes[weight] : 0;
  }
}

void LimitExcess::countPartition(const Graph &graph, const Partition &partition, int change) {
  for (const int op : partition.ops)
    countOp(graph.ops[op], partition.device, change);
  const size_t size = partition.ops.size();
  resizePartition(partition.device, change > 0 ? 0 : size, change > 0 ? size : 0);
}

void LimitExcess::resizePartition(int device, size_t oldSize, size_t newSize) {
  const size_t minOps = problem.devices[device].minOps;
  const auto missing = [&](size_t size) {
    return static_cast<int64_t>(size == 0 || size >= minOps ? 0 : minOps - size);
  };
  uses[device].partitions += (newSize > 0 ? 1 : 0) - (oldSize > 0 ? 1 : 0);
  uses[device].missingOps += missing(newSize) - missing(oldSize);
}

LimitExcess::Excess LimitExcess::of(int device) const {
  const Device &own = problem.devices[device];
  const Use &use = uses[device];
  return {std::max<int64_t>(0, use.partitions - own.maxPartitions.value_or(UINT32_MAX)),
          use.bytes - std::min(use.bytes, own.memoryBytes.value_or(UINT64_MAX)), use.missingOps};
}

bool LimitExcess::isWithinLimits() const {
  return llvm::all_of(limited, [&](int device) {
    const Excess excess = of(device);
    return excess.partitions == 0 && excess.bytes == 0 && excess.missingOps == 0;
  });
}

double LimitExcess::penaltyUs() const {
  double us = 0;
  for (const int device : limited) {
    const Excess excess = of(device);
    us += (static_cast<double>(excess.partitions) * prices[device].partitionUs) +
          (static_cast<double>(excess.bytes) * prices[device].byteUs) +
          (static_cast<double>(excess.missingOps) * prices[device].missingOpUs);
  }
  return us;
}

} // namespace tac::search
