#include "partitioner/explain/layout.h"

#include "dialect/op_semantics.h"

#include <llvm/ADT/SetVector.h>

#include <map>

using namespace mlir;

namespace tac {
namespace {

/// Stands for the graph's inputs or outputs, where a partition's number is expected.
constexpr int outside = -1;

void describePartitions(const Placement &placement, size_t index, v1::Explanation::Graph &message) {
  const search::Problem &problem = placement.solved();
  const search::Graph &graph = problem.graphs[index];
  for (const auto [partition, planned] :
       llvm::zip(placement.found().plan.graphs[index].partitions,
                 placement.plan().graphs(static_cast<int>(index)).partitions())) {
    const int device = partition.device;
    double computeUs = 0;
    double uploadUs = 0;
    size_t count = 0;
    DenseSet<int> present;
    for (const int op : partition.ops) {
      count += placement.membersOf(index, op).size();
      computeUs += graph.ops[op].costUs[device].value_or(0);
      for (const int tensor : graph.ops[op].inputs)
        uploadUs += present.insert(tensor).second ? graph.tensors[tensor].uploadUs[device] : 0;
      present.insert_range(graph.ops[op].outputs);
    }
    v1::Explanation::Partition &own = *message.add_partitions();
    own.set_function(planned.function());
    own.set_device(planned.device());
    own.set_op_count(count);
    own.set_compute_us(computeUs);
    if (device == search::host)
      continue;
    own.set_upload_us(uploadUs);
    own.set_launch_us(problem.devices[device].launchUs);
    own.set_download_us(
        std::max(0.0, planned.predicted_us() - computeUs - uploadUs - own.launch_us()));
  }
}

} // namespace

Seats seatsOf(const Placement &placement) {
  Seats seats;
  for (const auto [graph, site, plan] :
       llvm::enumerate(placement.sites(), placement.found().plan.graphs)) {
    seats.emplace_back(site.ops.size());
    for (const auto [index, partition] : llvm::enumerate(plan.partitions))
      for (const int unit : partition.ops)
        for (const int op : placement.membersOf(graph, unit))
          seats.back()[op] = {unit, static_cast<int>(index), partition.device};
  }
  return seats;
}

Producers describeLayout(const Placement &placement, size_t graph, ArrayRef<Seat> seats,
                         v1::Explanation::Graph &message) {
  const Site &site = placement.sites()[graph];
  message.set_name(site.name);
  message.set_runs(site.runs);
  message.set_op_count(site.ops.size());
  describePartitions(placement, graph, message);

  DenseMap<Operation *, int> indices;
  for (const auto [index, op] : llvm::enumerate(site.ops))
    indices[op] = static_cast<int>(index);
  std::map<std::pair<int, int>, llvm::SmallSetVector<Value, 2>> flows;
  const auto read = [&](Value value, int reader) -> std::optional<int> {
    const TensorFacts &tensor = placement.facts().tensor(value);
    if (tensor.constant || tensor.absent || tensor.variable || isToken(value.getType()))
      return std::nullopt;
    const int producer = indices.lookup_or(tensor.value.getDefiningOp(), outside);
    if (const int from = producer == outside ? outside : seats[producer].partition; from != reader)
      flows[{from, reader}].insert(tensor.value);
    return producer == outside ? std::nullopt : std::optional(producer);
  };

  Producers producers(site.ops.size());
  for (auto [op, seat, own] : llvm::zip(site.ops, seats, producers)) {
    forEachInput(op, [&](Value value) {
      if (const std::optional<int> producer = read(value, seat.partition))
        own.push_back(*producer);
    });
    search::dropRepeats(own);
  }
  for (Operation &terminator : llvm::make_range(bodyOps(*site.block).end(), site.block->end()))
    for (const Value value : terminator.getOperands())
      read(value, outside);

  for (const auto &[ends, values] : flows) {
    v1::Explanation::Flow &flow = *message.add_flows();
    if (ends.first != outside)
      flow.set_producer(ends.first);
    if (ends.second != outside)
      flow.set_consumer(ends.second);
    flow.set_tensors(values.size());
    for (const Value value : values)
      flow.set_bytes(flow.bytes() + placement.facts().tensor(value).bytes());
  }
  return producers;
}

} // namespace tac
