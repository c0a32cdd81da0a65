#include "client/report/device_run.h"

#include "client/report/plan_totals.h"
#include "support/delegate_names.h"
#include "support/text.h"

#include <set>

namespace tac::report {
namespace {

using Run = litert::RuntimeDetails;

constexpr int delegateSubgraph = 2;

std::string deviceOf(const std::string &delegate, const v1::Plan &plan,
                     const DelegateDevices &devices) {
  for (const auto &[name, device] : devices)
    if (sameName(name, delegate))
      return device;
  const DeviceKind kind = deviceKindOfDelegate(delegate);
  if (kind == DeviceKind::Host)
    return hostOf(plan);
  return kind == DeviceKind::Unknown ? printable(delegate) : acceleratorName(kind).str();
}

/// The operators of one subgraph of a run.
struct Operators {
  explicit Operators(const Run::Subgraph &subgraph) : subgraph(&subgraph) {
    for (const Run::Node &node : subgraph.nodes())
      if (!node.has_delegate() && node.id() >= 0)
        byIndex[node.id()] = &node;
  }

  /// Those that a plan of `count` ops counts: all, or all but the ones that unpack weights. Older
  /// plans leave out every operator that computes a constant.
  std::vector<uint32_t> placed(size_t count) const {
    if (const auto all = llvm::make_first_range(byIndex); byIndex.size() == count)
      return {all.begin(), all.end()};
    const std::vector<uint32_t> indices = withoutConstants(
        [](const std::string &name) { return name == "DEQUANTIZE" || name == "DENSIFY"; });
    return indices.size() == count ? indices : withoutConstants([](const std::string &name) {
      return name != "WHILE" && name != "IF";
    });
  }

  /// All but the operators of these types whose operands are constant.
  std::vector<uint32_t>
  withoutConstants(llvm::function_ref<bool(const std::string &)> isFolded) const {
    std::set<int32_t> constants = {-1};
    for (const Run::Tensor &tensor : subgraph->tensors())
      if (tensor.allocation() == "kTfLiteMmapRo")
        constants.insert(tensor.id());
    std::vector<uint32_t> indices;
    for (const auto &[index, node] : byIndex)
      if (!node->inputs().empty() && !node->outputs().empty() && isFolded(node->name()) &&
          llvm::all_of(node->inputs(), [&](int32_t input) { return constants.contains(input); }))
        constants.insert(node->outputs().begin(), node->outputs().end());
      else
        indices.push_back(index);
    return indices;
  }

  /// An operator outside the plan computes a constant, and so reads nothing that the plan makes.
  absl::Status checkAgainst(const std::set<uint32_t> &planned) const {
    std::set<int32_t> made;
    for (const uint32_t index : planned) {
      if (!byIndex.contains(index))
        return invalid("subgraph {0} of the run has no operator {1}", subgraph->index(), index);
      made.insert(byIndex.at(index)->outputs().begin(), byIndex.at(index)->outputs().end());
    }
    for (const auto &[index, node] : byIndex)
      if (!planned.contains(index) &&
          llvm::any_of(node->inputs(), [&](int32_t input) { return made.contains(input); }))
        return invalid("the plan does not place operator {0} of subgraph {1}", index,
                       subgraph->index());
    return absl::OkStatus();
  }

  const Run::Subgraph *subgraph;
  std::map<uint32_t, const Run::Node *> byIndex;
};

bool isStored(const v1::Plan &plan) {
  return llvm::any_of(plan.graphs(), [](const v1::Plan::Graph &graph) {
    return !graph.partitions().empty() && !graph.partitions(0).operators().empty();
  });
}

size_t opCount(const v1::Plan::Graph &graph) {
  size_t count = 0;
  for (const v1::Plan::Partition &partition : graph.partitions())
    count += partition.ops_size();
  return count;
}

/// The subgraph that a plan's graph stands for. Graphs are in the order of their subgraphs, but the
/// body of a composite may have none; so it is one after `previous`, which is null for the first.
absl::StatusOr<const Operators *> subgraphOf(const v1::Plan::Graph &graph,
                                             const Operators *previous,
                                             const std::map<int64_t, Operators> &subgraphs) {
  const auto &stored = graph.partitions(0).operators();
  if (!stored.empty() || !previous) {
    const uint32_t index = stored.empty() ? 0 : stored[0].subgraph();
    if (!subgraphs.contains(index))
      return invalid("the run has no subgraph {0}", index);
    return &subgraphs.at(index);
  }
  const Operators *best = nullptr;
  for (const auto &[index, operators] :
       llvm::make_range(subgraphs.upper_bound(previous->subgraph->index()), subgraphs.end())) {
    if (operators.placed(opCount(graph)).size() != opCount(graph))
      continue;
    if (operators.subgraph->name() == graph.name())
      return &operators;
    best = best ? best : &operators;
  }
  if (!best)
    return invalid("the run has no subgraph with the {0} of graph {1}",
                   counted(opCount(graph), "op"), quote(graph.name()));
  return best;
}

/// Numbers a graph's ops as the operators of its subgraph.
absl::Status renumber(v1::Plan::Graph &graph, const Operators &operators, bool isStored) {
  const size_t count = opCount(graph);
  const std::vector<uint32_t> placed = operators.placed(count);
  for (v1::Plan::Partition &partition : *graph.mutable_partitions()) {
    const auto ops = std::exchange(*partition.mutable_ops(), {});
    for (const v1::Plan::Operator &stored : partition.operators())
      partition.add_ops(stored.index());
    for (const uint32_t op : isStored ? decltype(ops)() : ops) {
      if (placed.size() != count || op >= count)
        return invalid("graph {0} has {1} in the plan, and {2} in the run", quote(graph.name()),
                       counted(count, "op"), placed.size());
      partition.add_ops(placed[op]);
    }
  }
  return absl::OkStatus();
}

/// Adds the run's partitions of the operators in `waiting`.
void addPartitions(const Operators &operators, std::set<uint32_t> waiting, const v1::Plan &plan,
                   const DelegateDevices &devices, v1::Plan::Graph &graph) {
  for (const Run::Node &node : operators.subgraph->nodes()) {
    v1::Plan::Partition partition;
    for (const int32_t index : node.delegate().replaced_nodes())
      if (waiting.erase(index) > 0)
        partition.add_ops(index);
    if (partition.ops().empty())
      continue;
    partition.set_device(deviceOf(node.delegate().name(), plan, devices));
    *graph.add_partitions() = std::move(partition);
  }
  v1::Plan::Partition &rest = *graph.add_partitions();
  rest.set_device(hostOf(plan));
  rest.mutable_ops()->Add(waiting.begin(), waiting.end());
}

} // namespace

absl::StatusOr<PlanDiff> diffWithRun(const v1::Plan &plan, const Run &run,
                                     const DelegateDevices &devices, bool isRunFirst) {
  std::map<int64_t, Operators> subgraphs;
  for (const Run::Subgraph &subgraph : run.subgraphs())
    if (subgraph.kind() != delegateSubgraph)
      subgraphs.try_emplace(subgraph.index(), subgraph);

  v1::Plan planned = plan;
  v1::Plan actual;
  actual.set_host(hostOf(plan));
  actual.set_profile("(the run)");
  std::map<std::string, const Operators *> byName;
  const bool hasOperators = isStored(plan);
  const Operators *operators = nullptr;
  for (v1::Plan::Graph &graph : *planned.mutable_graphs()) {
    v1::Plan::Graph &ran = *actual.add_graphs();
    ran.set_name(graph.name());
    if (graph.partitions().empty())
      continue;
    TAC_ASSIGN_OR_RETURN(operators, subgraphOf(graph, operators, subgraphs));
    TAC_RETURN_IF_ERROR(renumber(graph, *operators, hasOperators));
    std::set<uint32_t> ops;
    for (const v1::Plan::Partition &partition : graph.partitions())
      ops.insert(partition.ops().begin(), partition.ops().end());
    TAC_RETURN_IF_ERROR(operators->checkAgainst(ops));
    addPartitions(*operators, std::move(ops), plan, devices, ran);
    if (!byName.try_emplace(graph.name(), operators).second)
      return invalid("the plan has two graphs named {0}", quote(graph.name()));
  }

  PlanDiff diff = isRunFirst ? PlanDiff(actual, planned) : PlanDiff(planned, actual);
  diff.hasTimes = false;
  for (PlanDiff::Move &move : diff.moves)
    if (const auto found = byName.find(move.graph); found != byName.end())
      for (const uint32_t op : move.ops)
        if (const auto node = found->second->byIndex.find(op); node != found->second->byIndex.end())
          ++move.types[node->second->name()];
  diff.notes.emplace_back(hasOperators
                              ? "the run is taken to be of the partitioned file, and ops are "
                                "numbered as its operators"
                              : "the run is taken to be of the model before partitioning, and ops "
                                "are numbered as its operators");
  return diff;
}

} // namespace tac::report
