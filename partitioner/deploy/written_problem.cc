#include "partitioner/deploy/written_problem.h"

using namespace mlir;

namespace tac {

WrittenProblem::WrittenProblem(const PartitionedModule &partitioned)
    : regions(findGraphRegions(partitioned.facts(), partitioned.plan.problem.tripCount())),
      problem(extractProblem(partitioned.facts(), regions, partitioned.plan.problem.targets())) {
  DenseMap<Operation *, const Partition *> partitionOf;
  for (const Partition &partition : partitioned.partitions)
    for (Operation *op : partition.ops)
      partitionOf[op] = &partition;
  for (const GraphRegion &region : regions) {
    search::Schedule &schedule = schedules.emplace_back();
    const Partition *current = nullptr;
    for (const auto [index, op] : llvm::enumerate(region.ops)) {
      if (const Partition *own = partitionOf.lookup(op); std::exchange(current, own) != own) {
        const auto device = std::ranges::find(problem.devices, own->device, &search::Device::name);
        schedule.push_back({static_cast<int>(device - problem.devices.begin())});
      }
      schedule.back().ops.push_back(static_cast<int>(index));
    }
  }
}

} // namespace tac
