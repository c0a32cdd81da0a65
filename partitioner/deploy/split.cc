#include "partitioner/deploy/split.h"

#include "dialect/inference_type.h"
#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "formats/registry.h"
#include "hardware/onnx_runtime.h"
#include "partitioner/deploy/annotations.h"
#include "partitioner/deploy/boundaries.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

constexpr uint32_t manifestFormatVersion = 1;

using Names = google::protobuf::RepeatedPtrField<std::string>;

/// A graph may return a constant, which no partition yields. It needs a step on the host.
std::optional<Partition> partitionForConstantResults(const PartitionedModule &partitioned,
                                                     func::FuncOp entry) {
  Partition partition{.device = partitioned.plan.problem.targets().front().device.name(),
                      .inferenceType = nameOf(InferenceType::Float)};
  Operation &terminator = entry.front().back();
  OpBuilder builder(&terminator);
  for (OpOperand &result : terminator.getOpOperands()) {
    auto value = dyn_cast<OpResult>(result.get());
    const auto isReturn = [&](Operation *user) { return user == &terminator; };
    if (!value || !partitioned.facts().isConstant(value.getOwner()) ||
        (partitioned.facts().tensor(value).variable && !llvm::all_of(value.getUsers(), isReturn)))
      continue;
    partition.ops.push_back(builder.clone(*value.getOwner()));
    result.set(partition.ops.back()->getResult(value.getResultNumber()));
  }
  return partition.ops.empty() ? std::nullopt : std::optional(std::move(partition));
}

v1::Manifest::Tensor describeTensor(Type type) {
  v1::Manifest::Tensor tensor;
  tensor.set_type(ElementType::of(type).name.str());
  if (const auto ranked = dyn_cast<RankedTensorType>(type))
    for (const int64_t size : ranked.getShape())
      tensor.add_shape(ShapedType::isDynamic(size) ? -1 : static_cast<int32_t>(size));
  return tensor;
}

/// Gives each tensor of one graph a unique name, which is its own name where possible.
class TensorNames {
public:
  explicit TensorNames(func::FuncOp entry) {
    for (const Value input : entry.getArguments())
      name(input, tensorName(input));
    for (const auto [output, given] :
         llvm::zip(entry.front().back().getOperands(), entryNames(entry, "outputs")))
      if (!tensorInfo(output))
        name(output, given);
  }

  const std::string &of(Value value) {
    return name(value, stringOf(entry(tensorInfo(value), tensor_field::name)));
  }

  /// Also gives the graph the type and shape of each.
  void list(ValueRange values, Names &list, v1::Manifest::Graph &graph) {
    for (const Value value : values) {
      if (isToken(value.getType()))
        continue;
      *list.Add() = of(value);
      (*graph.mutable_tensors())[of(value)] = describeTensor(value.getType());
    }
  }

private:
  const std::string &name(Value value, StringRef wanted) {
    const auto [found, isNew] = names.try_emplace(value);
    if (isNew)
      found->second =
          unique.claim(wanted.empty() ? text("t{0}", names.size() - 1) : printable(wanted));
    return found->second;
  }

  DenseMap<Value, std::string> names;
  UniqueNames unique;
};

/// Makes a step a signature whose tensors go by the manifest's names.
void exportStep(func::FuncOp function, func::CallOp call, TensorNames &names) {
  Builder builder(function.getContext());
  NamedAttrList lists;
  const auto withPaths = [&](StringRef key, ValueRange values, ArrayAttr existing) {
    SmallVector<DictionaryAttr> attributes;
    std::vector<std::string> list;
    for (const auto [index, value] : llvm::enumerate(values)) {
      attributes.push_back(withEntry(existing ? cast<DictionaryAttr>(existing[index]) : nullptr,
                                     attr::indexPath, builder.getStrArrayAttr({names.of(value)})));
      std::ranges::replace(list.emplace_back(names.of(value)), ',', '_');
    }
    lists.append(key, builder.getStringAttr(llvm::join(list, ",")));
    return attributes;
  };
  function.setAllArgAttrs(withPaths("inputs", call.getOperands(), function.getAllArgAttrs()));
  function.setAllResultAttrs(withPaths("outputs", call.getResults(), nullptr));
  function->setAttr(attr::entryFunction, lists.getDictionary(builder.getContext()));
  function->setAttr(attr::exportedNames, builder.getStrArrayAttr(function.getName()));
}

} // namespace

std::optional<std::string> copiedWeightsWarning(const ModelPlan &modelPlan) {
  constexpr double leastGrowth = 1.2;
  constexpr double leastCopiedBytes = 1e4;
  const ModuleOp module = modelPlan.problem.module();
  // The split files all refer to one copy of such data.
  if (!externalFiles(module).empty())
    return std::nullopt;
  const search::Problem &problem = modelPlan.problem.constrained();
  DenseSet<int> seen;
  double modelBytes = 0;
  double splitBytes = 0;
  for (const auto [graph, plan] : llvm::zip(problem.graphs, modelPlan.solution.plan.graphs))
    for (const search::Partition &partition : plan.partitions) {
      DenseSet<int> inFile;
      for (const int op : partition.ops)
        for (const int weight : graph.ops[op].weights) {
          const auto bytes = static_cast<double>(problem.weightBytes[weight]);
          modelBytes += seen.insert(weight).second ? bytes : 0;
          splitBytes += inFile.insert(weight).second ? bytes : 0;
        }
    }
  if (splitBytes < leastGrowth * modelBytes || splitBytes - modelBytes < leastCopiedBytes)
    return std::nullopt;
  return text("the split files are much larger than the model, because each has a copy of the "
              "weights that it shares: {0} of weights against {1}. The {2} holds each weight once",
              byteSize(splitBytes), byteSize(modelBytes),
              runtimeOf(module) == Runtime::OnnxRuntime ? "whole model"
                                                        : "single file with signatures");
}

SplitModel::SplitModel(const PartitionedModule &partitioned) : module(partitioned.module) {
  if (runtimeOf(module) == Runtime::OnnxRuntime)
    noteInputShapesForSplit(partitioned);
  const CallGraph &calls = partitioned.facts().calls();
  std::vector<Partition> partitions;
  llvm::copy_if(partitioned.partitions, std::back_inserter(partitions),
                [&](const Partition &partition) {
                  auto parent = dyn_cast<func::FuncOp>(partition.ops.front()->getParentOp());
                  return parent && calls.isEntry(parent);
                });
  const auto entries =
      llvm::filter_to_vector(calls.functions(), [&](func::FuncOp f) { return calls.isEntry(f); });
  unsigned nextNumber =
      partitioned.partitions.empty() ? 0 : partitioned.partitions.back().number + 1;
  DenseMap<Operation *, size_t> lastPartitionOf;
  for (const auto [index, partition] : llvm::enumerate(partitions))
    lastPartitionOf[partition.ops.front()->getParentOp()] = index;
  for (const func::FuncOp entry : entries) {
    std::optional<Partition> partition = partitionForConstantResults(partitioned, entry);
    if (!partition)
      continue;
    if (const auto last = lastPartitionOf.find(entry);
        last != lastPartitionOf.end() && partitions[last->second].device == partition->device) {
      llvm::append_range(partitions[last->second].ops, partition->ops);
    } else {
      partition->number = nextNumber++;
      partitions.push_back(*std::move(partition));
    }
  }

  const std::vector<Outlined> outlined = outline(module, partitioned.facts(), partitions);
  describeBoundaries(outlined);
  DenseMap<Operation *, func::FuncOp> callees;
  for (const auto &[function, call] : outlined)
    callees[call] = function;
  manifest.set_format_version(manifestFormatVersion);
  if (partitioned.plan.message.builtin_host())
    manifest.set_builtin_host(true);
  for (const func::FuncOp entry : entries)
    describeGraph(entry, callees);
  if (runtimeOf(module) == Runtime::OnnxRuntime)
    for (v1::Manifest::Graph &graph : *manifest.mutable_graphs())
      for (v1::Manifest::Step &step : *graph.mutable_steps())
        step.set_provider(providerOf(partitioned.plan, step.device()));
}

void SplitModel::describeGraph(func::FuncOp entry,
                               const DenseMap<Operation *, func::FuncOp> &callees) {
  v1::Manifest::Graph &graph = *manifest.add_graphs();
  graph.set_name(printable(entry.getName()));
  TensorNames names(entry);
  names.list(entry.getArguments(), *graph.mutable_inputs(), graph);
  names.list(entry.front().back().getOperands(), *graph.mutable_outputs(), graph);
  for (auto call : entry.getOps<func::CallOp>()) {
    v1::Manifest::Step &step = *graph.add_steps();
    step.set_signature(call.getCallee().str());
    step.set_device(stringOf(call->getAttr(attr::device)).str());
    names.list(call.getOperands(), *step.mutable_inputs(), graph);
    names.list(call.getResults(), *step.mutable_outputs(), graph);
    exportStep(steps.emplace_back(callees.lookup(call)), call, names);
  }
  for (const Signature &signature : signaturesOf(entry)) {
    v1::Manifest::Signature &own = *graph.add_signatures();
    own.set_key(printable(signature.key));
    for (const auto &[ports, map] : {std::pair(&signature.inputs, own.mutable_inputs()),
                                     std::pair(&signature.outputs, own.mutable_outputs())})
      for (const Signature::Port &port : *ports)
        if (port.value)
          (*map)[printable(port.name)] = names.of(port.value);
  }
}

absl::Status
SplitModel::writeFiles(function_ref<absl::Status(StringRef, ContentWriter)> emit) const {
  const CallGraph calls(module);
  v1::Manifest withFiles = manifest;
  auto function = steps.begin();
  for (v1::Manifest::Graph &graph : *withFiles.mutable_graphs())
    for (v1::Manifest::Step &step : *graph.mutable_steps()) {
      step.set_file(step.signature() + deploymentFormatOf(module).extension.str());
      const std::vector<func::FuncOp> functions = calls.reachableFrom(*function++);
      TAC_RETURN_IF_ERROR(emit(step.file(), [&](llvm::raw_ostream &stream) {
        return deploymentFormatOf(module).writePartition(module, functions, stream);
      }));
    }
  return emit(manifestFileName, [&](llvm::raw_ostream &stream) {
    stream << toJson(withFiles, JsonDefaults::Print);
    return absl::OkStatus();
  });
}

absl::Status SplitModel::writeSignatures(llvm::raw_ostream &stream) const {
  // With no step to write, this keeps the module as it is: it only returns its inputs.
  return deploymentFormat().write(
      module,
      {.functions = CallGraph(module).reachableFrom(steps),
       .metadataName = manifestMetadataName,
       .metadata = [&](const auto &) { return toJson(manifest, JsonDefaults::Print); }},
      stream);
}

} // namespace tac
