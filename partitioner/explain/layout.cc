#include "partitioner/explain/layout.h"

#include "dialect/op_semantics.h"

#include <llvm/ADT/SetVector.h>

#include <map>

using namespace mlir;

namespace tac {
namespace {

/// Stands for the graph's inputs or outputs, where a partition's number is expected.
constexpr int outside = -1;

void describePartitions(const ModelPlan &modelPlan, size_t graph, v1::Explanation::Graph &message) {
  const search::Schedule &schedule = modelPlan.solution.plan.graphs[graph].partitions;
  const std::vector<search::CostBreakdown> costs = search::partitionCosts(
      modelPlan.problem.constrained(), modelPlan.solution.topologies[graph], schedule);
  for (const auto [partition, cost, planned] :
       llvm::zip(schedule, costs, modelPlan.message.graphs(static_cast<int>(graph)).partitions())) {
    v1::Explanation::Partition &own = *message.add_partitions();
    own.set_function(planned.function());
    own.set_device(planned.device());
    for (const int op : partition.ops)
      own.set_op_count(own.op_count() + modelPlan.problem.membersOf(graph, op).size());
    own.set_upload_us(cost.uploadUs);
    own.set_launch_us(cost.launchUs);
    own.set_compute_us(cost.computeUs);
    own.set_download_us(cost.downloadUs);
  }
}

} // namespace

Assignments assignmentsOf(const ModelPlan &modelPlan) {
  Assignments assignments;
  for (const auto [graph, region, plan] :
       llvm::enumerate(modelPlan.problem.regions(), modelPlan.solution.plan.graphs)) {
    assignments.emplace_back(region.ops.size());
    for (const auto [index, partition] : llvm::enumerate(plan.partitions))
      for (const int id : partition.ops)
        for (const int op : modelPlan.problem.membersOf(graph, id))
          assignments.back()[op] = {id, static_cast<int>(index), partition.device};
  }
  return assignments;
}

Producers describeLayout(const ModelPlan &modelPlan, size_t graph, ArrayRef<Assignment> assignments,
                         v1::Explanation::Graph &message) {
  const GraphRegion &region = modelPlan.problem.regions()[graph];
  message.set_name(region.name);
  message.set_runs(region.runs);
  message.set_op_count(region.ops.size());
  describePartitions(modelPlan, graph, message);

  DenseMap<Operation *, int> indices;
  for (const auto [index, op] : llvm::enumerate(region.ops))
    indices[op] = static_cast<int>(index);
  std::map<std::pair<int, int>, llvm::SmallSetVector<Value, 2>> flows;
  const auto read = [&](Value value, int reader) -> std::optional<int> {
    const TensorFacts &tensor = modelPlan.problem.facts().tensor(value);
    if (tensor.constant || tensor.absent || tensor.variable || isToken(value.getType()))
      return std::nullopt;
    const int producer = indices.lookup_or(tensor.value.getDefiningOp(), outside);
    if (const int from = producer == outside ? outside : assignments[producer].partition;
        from != reader)
      flows[{from, reader}].insert(tensor.value);
    return producer == outside ? std::nullopt : std::optional(producer);
  };

  Producers producers(region.ops.size());
  for (auto [op, assignment, own] : llvm::zip(region.ops, assignments, producers)) {
    forEachInput(op, [&](Value value) {
      if (const std::optional<int> producer = read(value, assignment.partition))
        own.push_back(*producer);
    });
    search::dropRepeats(own);
  }
  for (Operation &terminator : llvm::make_range(bodyOps(*region.block).end(), region.block->end()))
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
      flow.set_bytes(flow.bytes() + modelPlan.problem.facts().tensor(value).bytes());
  }
  return producers;
}

} // namespace tac
