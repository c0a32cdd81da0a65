#include "partitioner/search/messages.h"

#include "partitioner/search/baselines.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace tac::search {
namespace {

/// Far above any real cost, and low enough that sums stay finite.
constexpr double largestNumber = 1e30;
constexpr uint64_t mostWeightBytes = uint64_t{1} << 62;

absl::Status checkNumber(llvm::StringRef field, double value) {
  if (value >= 0 && value <= largestNumber)
    return absl::OkStatus();
  return invalid("{0} is {1:e}, and must be from 0 to 1e30", field, value);
}

class ProblemReader {
public:
  absl::StatusOr<Problem> read(const v1::Problem &message) {
    if (message.devices().empty() || message.devices_size() > mostDevices)
      return invalid("a problem needs from 1 to {0} devices, and this has {1}", mostDevices,
                     message.devices_size());
    for (const v1::Problem::Device &device : message.devices())
      TAC_RETURN_IF_ERROR(at("device " + quote(device.name()), readDevice(device)));
    uint64_t total = 0;
    for (const uint64_t bytes : message.weight_bytes())
      total = llvm::SaturatingAdd(total, bytes);
    if (total > mostWeightBytes)
      return invalid("weight_bytes add up to more than 2^62");
    problem.weightBytes.assign(message.weight_bytes().begin(), message.weight_bytes().end());
    for (const v1::Problem::Graph &graph : message.graphs())
      TAC_RETURN_IF_ERROR(at("graph " + quote(graph.name()), readGraph(graph)));
    return std::move(problem);
  }

private:
  absl::Status readDevice(const v1::Problem::Device &message) {
    if (message.name().empty() ||
        !indexOf.try_emplace(message.name(), problem.deviceCount()).second)
      return invalid("each device needs a name of its own");
    TAC_RETURN_IF_ERROR(checkNumber("launch_us", message.launch_us()));
    Device &device = problem.devices.emplace_back(Device{.name = message.name()});
    if (problem.deviceCount() == 1)
      return absl::OkStatus();
    device.launchUs = message.launch_us();
    device.minOps = message.min_ops();
    device.delegateMinOps = message.delegate_min_ops();
    device.delegateAllowsDynamicTensors = message.delegate_allows_dynamic_tensors();
    if (message.has_max_partitions())
      device.maxPartitions = message.max_partitions();
    if (message.has_memory_bytes())
      device.memoryBytes = message.memory_bytes();
    if (message.has_delegate_max_partitions())
      device.delegateMaxPartitions = message.delegate_max_partitions();
    return absl::OkStatus();
  }

  template <typename Value, typename Values>
  absl::Status readMap(llvm::StringRef field, const google::protobuf::Map<std::string, Value> &map,
                       Values &values) const {
    values.resize(problem.devices.size());
    size_t found = 0;
    for (const auto [index, device] : llvm::enumerate(problem.devices))
      if (const auto entry = map.find(device.name); entry != map.end()) {
        if constexpr (std::is_floating_point_v<Value>)
          TAC_RETURN_IF_ERROR(checkNumber(field, entry->second));
        values[index] = entry->second;
        ++found;
      }
    if (found == map.size())
      return absl::OkStatus();
    std::set<std::string> unknown;
    for (const auto &[name, value] : map)
      if (!indexOf.contains(name))
        unknown.insert(name);
    return invalid(
        "{0} names the unknown device {1}; the devices are {2}", field, quote(*unknown.begin()),
        printable(llvm::join(
            llvm::map_range(problem.devices, [](const Device &d) { return d.name; }), ", ")));
  }

  template <typename List>
  static absl::Status readIndices(llvm::StringRef field,
                                  const google::protobuf::RepeatedField<uint32_t> &indices,
                                  size_t count, List &list) {
    for (const uint32_t index : indices)
      if (index >= count)
        return invalid("{0} holds {1}, but there are only {2} to choose from", field, index, count);
    list.assign(indices.begin(), indices.end());
    dropRepeats(list);
    return absl::OkStatus();
  }

  absl::Status readAccelerators(llvm::StringRef field,
                                const google::protobuf::RepeatedPtrField<std::string> &names,
                                uint32_t &bits) const {
    for (const std::string &name : names) {
      if (indexOf.lookup(name) == host)
        return invalid("{0} names {1}, which is no accelerator", field, quote(name));
      bits |= 1U << indexOf.lookup(name);
    }
    return absl::OkStatus();
  }

  absl::Status readTensor(const v1::Problem::Tensor &message, Tensor &tensor) const {
    TAC_RETURN_IF_ERROR(readMap("upload_us", message.upload_us(), tensor.uploadUs));
    TAC_RETURN_IF_ERROR(readMap("download_us", message.download_us(), tensor.downloadUs));
    tensor.uploadUs[host] = tensor.downloadUs[host] = 0;
    return absl::OkStatus();
  }

  absl::Status readOp(const v1::Problem::Op &message, const v1::Problem::Graph &graph,
                      Op &op) const {
    if (message.cost_us().empty())
      return invalid("cost_us is empty, so no device can run it");
    TAC_RETURN_IF_ERROR(readMap("cost_us", message.cost_us(), op.costUs));
    if (!message.group().empty())
      TAC_RETURN_IF_ERROR(readMap("group", message.group(), op.group));
    for (const std::string &device : message.rewritten_on()) {
      if (!message.cost_us().contains(device))
        return invalid("rewritten_on names {0}, and cost_us does not", quote(device));
      op.rewrittenOn |= 1U << indexOf.lookup(device);
    }
    TAC_RETURN_IF_ERROR(readAccelerators("fails_on", message.fails_on(), op.failingOn));
    TAC_RETURN_IF_ERROR(readAccelerators("blocks", message.blocks(), op.blocking));
    if (!message.wrong_us().empty()) {
      TAC_RETURN_IF_ERROR(readMap("wrong_us", message.wrong_us(), op.wrongUs));
      op.wrongUs[host].reset();
    }
    TAC_RETURN_IF_ERROR(readIndices("inputs", message.inputs(), graph.tensors_size(), op.inputs));
    TAC_RETURN_IF_ERROR(
        readIndices("outputs", message.outputs(), graph.tensors_size(), op.outputs));
    TAC_RETURN_IF_ERROR(readIndices("after", message.after(), graph.ops_size(), op.after));
    return readIndices("weights", message.weights(), problem.weightBytes.size(), op.weights);
  }

  absl::Status readGraph(const v1::Problem::Graph &message) {
    Graph &graph =
        problem.graphs.emplace_back(Graph{.name = message.name(),
                                          .runs = message.has_runs() ? message.runs() : 1,
                                          .hasDynamicTensors = message.has_dynamic_tensors()});
    TAC_RETURN_IF_ERROR(checkNumber("runs", graph.runs));
    for (const auto [index, tensor] : llvm::enumerate(message.tensors()))
      if (const absl::Status status = readTensor(tensor, graph.tensors.emplace_back());
          !status.ok())
        return at(text("tensor {0}", index), status);
    for (const auto [index, op] : llvm::enumerate(message.ops()))
      if (const absl::Status status = readOp(op, message, graph.ops.emplace_back()); !status.ok())
        return at(text("op {0}", index), status);
    return readIndices("outputs", message.outputs(), graph.tensors.size(), graph.outputs);
  }

  Problem problem;
  llvm::StringMap<int> indexOf;
};

void write(const Device &device, bool isHost, v1::Problem::Device &message) {
  message.set_name(device.name);
  if (isHost)
    return;
  message.set_launch_us(device.launchUs);
  message.set_min_ops(device.minOps);
  message.set_delegate_max_partitions(device.delegateMaxPartitions);
  message.set_delegate_min_ops(device.delegateMinOps);
  message.set_delegate_allows_dynamic_tensors(device.delegateAllowsDynamicTensors);
  if (device.maxPartitions)
    message.set_max_partitions(*device.maxPartitions);
  if (device.memoryBytes)
    message.set_memory_bytes(*device.memoryBytes);
}

void write(const Problem &problem, const Op &op, v1::Problem::Op &message) {
  message.mutable_inputs()->Add(op.inputs.begin(), op.inputs.end());
  message.mutable_outputs()->Add(op.outputs.begin(), op.outputs.end());
  message.mutable_after()->Add(op.after.begin(), op.after.end());
  message.mutable_weights()->Add(op.weights.begin(), op.weights.end());
  for (int device = 0; device < problem.deviceCount(); ++device) {
    if (const std::optional<double> cost = op.costUs[device])
      (*message.mutable_cost_us())[problem.devices[device].name] = *cost;
    if (op.runsOn(device) && op.needsRewriteOn(device))
      message.add_rewritten_on(problem.devices[device].name);
    if (op.failsOn(device))
      message.add_fails_on(problem.devices[device].name);
    if (op.blocks(device))
      message.add_blocks(problem.devices[device].name);
    if (op.isWrongOn(device))
      (*message.mutable_wrong_us())[problem.devices[device].name] = op.wrongUs[device].value_or(0);
    if (const std::optional<int32_t> group = op.groupOn(device))
      (*message.mutable_group())[problem.devices[device].name] = *group;
  }
}

void write(const Problem &problem, const Graph &graph, v1::Problem::Graph &message) {
  message.set_name(graph.name);
  message.set_has_dynamic_tensors(graph.hasDynamicTensors);
  message.mutable_outputs()->Add(graph.outputs.begin(), graph.outputs.end());
  if (graph.runs != 1)
    message.set_runs(graph.runs);
  for (const Tensor &tensor : graph.tensors) {
    v1::Problem::Tensor &own = *message.add_tensors();
    for (int device = host + 1; device < problem.deviceCount(); ++device) {
      (*own.mutable_upload_us())[problem.devices[device].name] = tensor.uploadUs[device];
      (*own.mutable_download_us())[problem.devices[device].name] = tensor.downloadUs[device];
    }
  }
  for (const Op &op : graph.ops)
    write(problem, op, *message.add_ops());
}

std::string describe(const Problem &problem, const DelegateFailure &failure) {
  const std::string graph = quote(problem.graphs[failure.place.graph].name);
  if (failure.cause == DelegateFailure::Cause::Op)
    return text("because of op {0} of graph {1}", failure.place.op, graph);
  return text(failure.cause == DelegateFailure::Cause::DynamicTensor
                  ? "because graph {0} has a tensor whose shape is known only at run time"
                  : "because the ops that it claims in graph {0} have unequal batch sizes",
              graph);
}

} // namespace

absl::StatusOr<Problem> fromMessage(const v1::Problem &message) {
  return ProblemReader().read(message);
}

v1::Problem toMessage(const Problem &problem) {
  v1::Problem message;
  for (const auto [index, device] : llvm::enumerate(problem.devices))
    write(device, index == host, *message.add_devices());
  for (const Graph &graph : problem.graphs)
    write(problem, graph, *message.add_graphs());
  message.mutable_weight_bytes()->Add(problem.weightBytes.begin(), problem.weightBytes.end());
  return message;
}

v1::Plan toMessage(const Problem &problem, const Solution &solution) {
  v1::Plan message;
  message.set_format_version(planFormatVersion);
  message.set_strategy(nameOf(solution.strategy).str());
  message.set_host(problem.devices[host].name);
  message.set_predicted_us(solution.plan.predictedUs);
  message.set_lower_bound_us(solution.plan.lowerBoundUs);
  message.set_optimal(solution.plan.optimal);
  if (solution.strategy == Strategy::Applied) {
    v1::Plan::Baseline &own = *message.add_baselines();
    own.set_strategy(message.strategy());
    own.set_predicted_us(message.predicted_us());
  }
  for (const auto [other, us] : llvm::zip(allStrategies, solution.latenciesUs)) {
    v1::Plan::Baseline &baseline = *message.add_baselines();
    baseline.set_strategy(nameOf(other).str());
    if (us)
      baseline.set_predicted_us(*us);
    if (other == Strategy::Delegate && problem.deviceCount() > 1)
      baseline.set_device(problem.devices[host + 1].name);
  }
  for (const auto [topology, planned] : llvm::zip(solution.topologies, solution.plan.graphs)) {
    v1::Plan::Graph &graph = *message.add_graphs();
    graph.set_name(topology.graph->name);
    graph.set_runs(topology.graph->runs);
    graph.set_predicted_us(planned.predictedUs);
    graph.set_lower_bound_us(planned.lowerBoundUs);
    graph.set_optimal(planned.optimal);
    const std::vector<CostBreakdown> costs = partitionCosts(problem, topology, planned.partitions);
    for (const auto [partition, cost] : llvm::zip(planned.partitions, costs)) {
      v1::Plan::Partition &own = *graph.add_partitions();
      own.set_device(problem.devices[partition.device].name);
      own.mutable_ops()->Add(partition.ops.begin(), partition.ops.end());
      own.set_predicted_us(cost.totalUs);
    }
  }
  return message;
}

absl::Status checkFormatVersion(const v1::Plan &plan) {
  if (plan.format_version() <= planFormatVersion)
    return absl::OkStatus();
  return invalid("the plan has format version {0}, and this tool reads up to {1}",
                 plan.format_version(), planFormatVersion);
}

void addDelegateFaults(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                       google::protobuf::RepeatedPtrField<v1::DelegateFault> &faults) {
  for (int device = host + 1; device < problem.deviceCount(); ++device) {
    const Device &own = problem.devices[device];
    const DelegateResult result = applyDelegate(problem, graphs, device, own.delegateMaxPartitions);
    if (!result.failure && result.wrongOps.empty())
      continue;
    const OpIndex first = result.failure ? result.failure->place : result.wrongOps.front();
    v1::DelegateFault &fault = *faults.Add();
    fault.set_device(own.name);
    fault.set_fails_to_load(result.failure.has_value());
    fault.set_wrong_ops(result.wrongOps.size());
    fault.set_graph(first.graph);
    if (!result.failure || result.failure->cause == DelegateFailure::Cause::Op)
      fault.set_op(first.op);
    fault.set_description(
        result.failure
            ? text("the stock {0} delegate fails to load this model, {1}", printable(own.name),
                   describe(problem, *result.failure))
            : text("the stock {0} delegate gives wrong values in {1}, first in op {2} of graph {3}",
                   printable(own.name), counted(result.wrongOps.size(), "op"), first.op,
                   quote(problem.graphs[first.graph].name)));
  }
}

void addStockBaseline(const Problem &problem, llvm::ArrayRef<Topology> graphs, bool isConstrained,
                      v1::Plan &plan) {
  addDelegateFaults(problem, graphs, *plan.mutable_delegate_faults());
  const std::optional<StockSetting> stock = fastestStockSetting(problem, graphs);
  v1::Plan::Baseline &baseline = *plan.add_baselines();
  baseline.set_strategy("stock");
  if (!stock)
    return;
  baseline.set_predicted_us(stock->latencyUs);
  baseline.set_device(problem.devices[stock->device].name);
  if (isConstrained)
    baseline.set_ignores_constraints(true);
}

} // namespace tac::search
