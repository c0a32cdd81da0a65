#include "partitioner/calibration/onnx_observations.h"

#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "hardware/profile.h"
#include "partitioner/problem/input_shapes.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <numeric>

using namespace mlir;

namespace tac {
namespace {

using Sizes = ArrayRef<SmallVector<int64_t, 4>>;

StringRef nodeName(Operation *op) {
  if (onnx::isGroup(op))
    for (Operation &member : bodyOps(op->getRegion(0).front()))
      if (member.getName() == op->getName())
        return nodeName(&member);
  return stringOf(entry(op->getAttrOfType<DictionaryAttr>(onnx::nodeAttribute), "name"));
}

StringRef nodeType(Operation *op) { return op->getName().getStringRef().rsplit('.').second; }

/// By the number of elements, which a change of layout keeps. What the profile omits agrees.
bool hasSize(const TensorFacts &tensor, Sizes sizes, size_t index) {
  return index >= sizes.size() ||
         tensor.elements() ==
             std::accumulate(sizes[index].begin(), sizes[index].end(), 1.0, std::multiplies());
}

/// Into the convolution or the matrix product before it.
bool mayBeFused(Operation *op) {
  return op->getNumOperands() > 0 &&
         llvm::is_contained({"Add", "BatchNormalization", "Clip", "HardSigmoid", "LeakyRelu", "Mul",
                             "Relu", "Sigmoid", "Tanh"},
                            nodeType(op));
}

/// Finds the op that a node of the runtime's optimized graph came from.
class Tracer {
public:
  explicit Tracer(const MeasuredModel &model) : facts(model.facts()) {
    model.facts().calls().functions().front()->walk([&](Operation *op) {
      if (const StringRef name = nodeName(op); !name.empty())
        byName[name] = onnx::isGroup(op->getParentOp()) ? op->getParentOp() : op;
    });
    for (Operation *op : model.primaryRegion().ops) {
      byType[nodeType(op)].push_back(op);
      if (op->getNumResults() > 0)
        byResult[tensorName(op->getResult(0))] = op;
    }
  }

  /// A changed node gains "_token_N" or "/SomeFusion/" after its name, and a word before its type.
  Operation *named(const ProfiledNode &node) const {
    // In the CPU's blocked layout it is named after its result, which may be a fused activation's.
    if (const StringRef result = StringRef(node.name).rsplit("_nchwc").first; result != node.name) {
      Operation *op = byResult.lookup(result);
      while (op && nodeType(op) != node.type && mayBeFused(op))
        op = op->getOperand(0).getDefiningOp();
      return op && nodeType(op) == node.type ? op : nullptr;
    }
    StringRef stem = StringRef(node.name).rsplit("_token_").first;
    if (stem.consume_back("/"))
      stem = stem.rsplit('/').first;
    Operation *op = byName.lookup(stem);
    return op && (stem == node.name || StringRef(node.type).ends_with(nodeType(op))) ? op : nullptr;
  }

  /// For a node that lost its name or had none: the first op of its type and sizes.
  Operation *alike(const ProfiledNode &node, const DenseSet<Operation *> &taken) {
    StringRef type = node.type;
    type.consume_front("Fused");
    const auto found = llvm::find_if(byType[type], [&](Operation *op) {
      const OpView view = facts.view(op);
      // Other kernels pack their weights, and do not list them.
      return !taken.contains(op) && hasSize(view.output(0), node.outputShapes, 0) &&
             hasSize(view.input(0), node.inputShapes, 0) &&
             (type != "Conv" || hasSize(view.input(1), node.inputShapes, 1));
    });
    return found == byType[type].end() ? nullptr : *found;
  }

private:
  const ModelFacts &facts;
  llvm::StringMap<Operation *> byName;
  llvm::StringMap<Operation *> byResult;
  llvm::StringMap<std::vector<Operation *>> byType;
};

/// For each node, its op or null.
absl::StatusOr<std::vector<Operation *>> trace(const MeasuredModel &model,
                                               ArrayRef<ProfiledNode> nodes) {
  Tracer tracer(model);
  std::vector<Operation *> ops;
  DenseSet<Operation *> taken;
  for (const ProfiledNode &node : nodes) {
    Operation *op = ops.emplace_back(tracer.named(node));
    if (!op || !taken.insert(op).second || op->getBlock() != model.primaryRegion().block ||
        nodeName(op) != node.name || nodeType(op) != node.type)
      continue;
    if (const TensorFacts &result = model.facts().view(op).output(0);
        !result.absent && !result.dynamic && !hasSize(result, node.outputShapes, 0))
      return invalid("the node {0} wrote {1} when it was timed, and writes {2} in {3}; give the "
                     "sizes of that run's inputs with --input-shape",
                     quote(node.name), describeShape(node.outputShapes[0]),
                     describeShape(result.shape), quote(model.name()));
  }
  for (auto [node, op] : llvm::zip(nodes, ops)) {
    if (!op && node.calls <= 1)
      op = tracer.alike(node, taken);
    if (op)
      taken.insert(op);
  }
  if (taken.empty() && llvm::all_of(nodes, [](auto &node) { return node.provider == cpuProvider; }))
    return invalid("{0} has none of its nodes; is it the model that was timed?",
                   quote(model.name()));
  return ops;
}

/// The host, if every node ran on the CPU.
absl::StatusOr<int> acceleratorOf(const MeasuredModel &model, ArrayRef<ProfiledNode> nodes,
                                  StringRef given) {
  llvm::SetVector<StringRef> providers;
  for (const ProfiledNode &node : nodes)
    if (node.provider != cpuProvider)
      providers.insert(node.provider);
  if (providers.empty())
    return search::host;
  if (providers.size() > 1)
    return invalid("the times of {0} cannot be told apart; profile one provider at a time",
                   printable(llvm::join(providers, " and ")));
  if (!given.empty()) {
    TAC_ASSIGN_OR_RETURN(const int device, findDeviceIndex(model.profile(), given));
    if (device == search::host)
      return invalid("{0} ran, but --device names the host", quote(providers[0]));
    return device;
  }
  for (const auto [index, device] : llvm::enumerate(model.profile().devices()))
    if (index != search::host && device.support().execution_provider() == providers[0])
      return static_cast<int>(index);
  return invalid("no device of the profile has {0}, so --device must name it", quote(providers[0]));
}

/// The op with the element-wise ops after it that ran inside its kernel.
SmallVector<Operation *> withFused(Operation *op, DenseSet<Operation *> &taken) {
  SmallVector<Operation *> ops = {op};
  if (!isOp(op, OpKind::OnnxConv) && !isOp(op, OpKind::OnnxGemm))
    return ops;
  while (ops.back()->hasOneUse()) {
    Operation *user = *ops.back()->user_begin();
    if (!mayBeFused(user) || user->getBlock() != op->getBlock() || !taken.insert(user).second)
      break;
    ops.push_back(user);
  }
  return ops;
}

/// The profile does not place an op that was fused away. It ran where its result is read, or
/// inside a partition that the provider compiled into one node.
std::vector<int> offloadedOps(const MeasuredModel &model, int device,
                              DenseSet<Operation *> onDevice, const DenseSet<Operation *> &onHost) {
  const bool isCompiled = onDevice.empty();
  std::vector<int> indices;
  for (int index = model.primaryTopology().opCount() - 1; index >= 0; --index) {
    Operation *op = model.primaryRegion().ops[index];
    const bool isFused = !onHost.contains(op) &&
                         model.problem().graphs[0].ops[index].runsOn(device) &&
                         (isCompiled || llvm::any_of(op->getUsers(), [&](Operation *user) {
                            return onDevice.contains(user) || user == &op->getBlock()->back();
                          }));
    if (isFused)
      onDevice.insert(op);
    if (onDevice.contains(op))
      indices.push_back(index);
  }
  std::ranges::reverse(indices);
  return indices;
}

} // namespace

absl::StatusOr<std::vector<Observation>>
observeOnnxProfile(const MeasuredModel &model, const OnnxProfile &timed, StringRef accelerator) {
  if (model.runtime() != Runtime::OnnxRuntime)
    return invalid("this is a profile of ONNX Runtime, and {0} is not an ONNX model",
                   quote(model.name()));
  TAC_ASSIGN_OR_RETURN(const int device, acceleratorOf(model, timed.nodes, accelerator));
  TAC_ASSIGN_OR_RETURN(const std::vector<Operation *> traced, trace(model, timed.nodes));
  DenseSet<Operation *> taken(traced.begin(), traced.end());
  DenseSet<Operation *> onHost;
  DenseSet<Operation *> onDevice;
  std::vector<Observation> observations;
  double hostUs = 0;
  double untracedUs = 0;
  for (const auto [node, op] : llvm::zip(timed.nodes, traced)) {
    // The time of a body's nodes is also that of their control-flow op.
    if (op && op->getBlock() != model.primaryRegion().block)
      continue;
    if (node.provider != cpuProvider) {
      if (op)
        onDevice.insert(op);
      continue;
    }
    hostUs += node.usPerCall * node.calls;
    if (!op) {
      untracedUs += node.usPerCall * node.calls;
      continue;
    }
    const SmallVector<Operation *> ops = withFused(op, taken);
    onHost.insert_range(ops);
    // The size of a dynamic tensor is a guess.
    if (node.usPerCall > 0 && !model.facts().isConstant(op) && !isControlFlow(op) &&
        llvm::none_of(model.facts().view(op).tensors(), std::mem_fn(&TensorFacts::dynamic)))
      observations.emplace_back(model.kernels(search::host, ops)).measuredUs = node.usPerCall;
  }

  std::vector<int> offloaded;
  if (device != search::host) {
    offloaded = offloadedOps(model, device, onDevice, onHost);
    if (offloaded.empty())
      return invalid("by the profile's rules, {0} takes no op of {1}",
                     model.profile().devices(device).name(), quote(model.name()));
    if (timed.runUs > hostUs)
      observations.emplace_back(model.delegated(device, offloaded, /*withTransfers=*/true))
          .measuredUs = timed.runUs - hostUs;
  }
  std::vector<int> rest;
  bool isKnown = true;
  for (const auto [index, op] : llvm::enumerate(model.primaryRegion().ops)) {
    const bool isRest = !onHost.contains(op) && !llvm::binary_search(offloaded, index);
    if (isRest)
      rest.push_back(static_cast<int>(index));
    isKnown &= !isControlFlow(op) && !(isRest && model.facts().view(op).output(0).dynamic);
  }
  if (isKnown && untracedUs > 0 && !rest.empty()) {
    observations.push_back(model.delegated(search::host, rest, /*withTransfers=*/false));
    observations.back().subject = "fused ops";
    observations.back().measuredUs = untracedUs;
  }
  return observations;
}

} // namespace tac
