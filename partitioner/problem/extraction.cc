#include "partitioner/problem/extraction.h"

#include "cost_models/error_range.h"
#include "dialect/attributes.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/patterns.h"
#include "partitioner/rewrites/rewrite_finder.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

using namespace mlir;

namespace tac {
namespace {

/// Numbers the weights of a whole model. Constants that share data are one weight.
class WeightTable {
public:
  WeightTable(const ModelFacts &facts, std::vector<uint64_t> &bytes) : facts(facts), bytes(bytes) {}

  /// Adds the literals that `constant` is computed from.
  void collect(Value constant, SmallVectorImpl<int> &weights) {
    SmallVector<Value> pending = {constant};
    llvm::SmallDenseSet<Operation *> seen;
    while (!pending.empty()) {
      const Value value = pending.pop_back_val();
      Operation *op = value.getDefiningOp();
      if (facts.tensor(value).absent || !facts.shapeSourcesOf(value).empty() ||
          !seen.insert(op).second)
        continue;
      if (op->getNumOperands() == 0)
        weights.push_back(indexOf(op));
      llvm::append_range(pending, op->getOperands());
    }
  }

private:
  int indexOf(Operation *literal) {
    const Value value = literal->getResult(0);
    const void *identity = literal;
    if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(literal->getAttr("value")))
      identity = resource.getRawHandle().getResource();
    else if (const DictionaryAttr info = tensorInfo(value))
      identity = info.getAsOpaquePointer();
    const auto [found, isNew] = indices.try_emplace(identity, bytes.size());
    // Far above any real weight, and low enough that sums of them cannot overflow.
    constexpr double largest = 1ULL << 40;
    if (isNew)
      bytes.push_back(static_cast<uint64_t>(std::min(largest, facts.tensor(value).bytes())));
    return found->second;
  }

  const ModelFacts &facts;
  std::vector<uint64_t> &bytes;
  DenseMap<const void *, int> indices;
};

bool isUnknownWork(const OpView &op, const Work &work) {
  if (!op.decomposition)
    return work.kernel == v1::KERNEL_CLASS_UNSPECIFIED && !isControlFlow(op.op);
  return op.decomposition->kind == Decomposition::Kind::Body &&
         llvm::any_of(op.decomposition->parts,
                      [](const OpView &part) { return isUnknownWork(part, workOf(part)); });
}

/// Constants, variables and tokens never cross between devices, and are no tensors of the problem.
bool canCross(const TensorFacts &tensor) {
  if (tensor.constant || tensor.absent || isToken(tensor.value.getType()))
    return false;
  Operation *producer = tensor.value.getDefiningOp();
  return !(tensor.variable && producer && isLiteral(producer));
}

class GraphBuilder {
public:
  GraphBuilder(const ModelFacts &facts, const GraphRegion &region, ArrayRef<Target> targets,
               WeightTable &weights, RewriteFinder *rewrites)
      : facts(facts), region(region), targets(targets), weights(weights), rewrites(rewrites),
        graph{.name = region.name, .runs = region.runs} {}

  search::Graph build() {
    graph.ops.reserve(region.ops.size());
    graph.tensors.reserve(region.ops.size() + region.block->getNumArguments());
    tensorIndices.reserve(graph.tensors.capacity());
    for (Operation *op : region.ops) {
      const OpView view = facts.view(op);
      search::Op &own = graph.ops.emplace_back();
      connect(op, own);
      setCosts(view, own);
      collectWeights(view, own);
    }
    return std::move(graph);
  }

private:
  std::optional<int> tensorFor(Value value) {
    const TensorFacts &tensor = facts.tensor(value);
    // A marker's result stands for the marker's operand.
    value = tensor.value;
    if (!canCross(tensor))
      return std::nullopt;
    const auto [found, isNew] = tensorIndices.try_emplace(value, graph.tensors.size());
    if (isNew) {
      search::Tensor &own = graph.tensors.emplace_back(search::Tensor{{0}, {0}, tensor.bytes()});
      for (const Target &target : targets.drop_front()) {
        const bool isFree = target.device.handover().free_graph_io() && isOnlyGraphIo(value);
        own.uploadUs.push_back(
            isFree ? 0 : target.model.transferUs(TransferAmounts::upload(own.bytes)));
        own.downloadUs.push_back(
            isFree ? 0 : target.model.transferUs(TransferAmounts::download(own.bytes)));
      }
      graph.hasDynamicTensors |= tensor.dynamic;
    }
    return found->second;
  }

  bool isOnlyGraphIo(Value value) const {
    return isa<BlockArgument>(value) ||
           llvm::all_of(facts.usersOf(value), [&](Operation *user) { return leavesGraph(user); });
  }

  void setCosts(const OpView &view, search::Op &op) {
    const Work work = workOf(view);
    const TensorFacts *fused = fusedOperand(view);
    op.costUs.resize(targets.size());
    setCost(op, search::host, targets.front().model.costOf(view, work));
    op.hasUnknownWork = isUnknownWork(view, work);
    if (region.isHostOnly)
      return;
    // An op that does no work costs a nanosecond on the host, so that it joins a neighbouring
    // accelerator partition instead of making a host partition of its own.
    constexpr double nanosecond = 1e-3;
    if (view.decomposition && view.decomposition->parts.empty())
      op.costUs[search::host] = nanosecond;
    for (const auto [device, target] : llvm::drop_begin(llvm::enumerate(targets))) {
      const Verdict verdict =
          target.waived.contains(view.op) ? Verdict() : target.rules.judge(view, facts);
      if (!verdict.isTaken()) {
        noteStockBehaviour(view, work, verdict, device, op);
        setRewriteCost(view, op, device);
        continue;
      }
      const OpCost cost =
          target.model.costOf(view, work, fused ? Fusion::WithProducer : Fusion::Alone);
      setCost(op, device, cost);
      // If the operand is uploaded, there is no kernel to join.
      if (fused)
        graph.tensors[tensorIndices.lookup(fused->value)].uploadUs[device] +=
            target.model.costOf(view, work).us - cost.us;
      setGroup(op, device, target.rules.groupOf(view));
      meetViews(view, op, device);
    }
  }

  /// An op that a device takes at a high rank needs a real reshape beside one that it does not.
  void meetViews(const OpView &view, search::Op &op, size_t device) {
    for (const TensorFacts *input : view.inputs)
      if (input->rank() > commonRank &&
          computedShapes.lookup_or({input->value, device}, input->shape) != input->shape)
        *op.costUs[device] += RewriteFinder::reshapeUs(*input, targets[device]);
    for (const TensorFacts *output : view.outputs)
      if (output->rank() > commonRank)
        computedShapes[{output->value, device}] = output->shape;
  }

  static void setCost(search::Op &op, size_t device, const OpCost &cost) {
    op.costUs[device] = cost.us;
    op.estimatedOn |= cost.isEstimate ? 1U << device : 0;
  }

  /// Records what the stock delegate does with an op that no plan may give it as it is.
  void noteStockBehaviour(const OpView &view, const Work &work, const Verdict &verdict,
                          size_t device, search::Op &op) const {
    op.blocking |= verdict.failsEvenIfRefused ? 1U << device : 0;
    if (verdict.isRefused)
      return;
    if (verdict.fails) {
      op.failingOn |= 1U << device;
      return;
    }
    const Fusion fusion = fusedOperand(view) ? Fusion::WithProducer : Fusion::Alone;
    op.wrongUs.resize(targets.size());
    op.wrongUs[device] = targets[device].model.costOf(view, work, fusion).us;
    setGroup(op, device, targets[device].rules.groupOf(view));
  }

  void setGroup(search::Op &op, size_t device, std::optional<int32_t> group) const {
    if (!group)
      return;
    op.group.resize(targets.size());
    op.group[device] = group;
  }

  void setRewriteCost(const OpView &view, search::Op &op, size_t device) {
    const RewriteTree *rewrite =
        rewrites ? rewrites->find(view, static_cast<int>(device)) : nullptr;
    if (!rewrite)
      return;
    setCost(op, device, rewrite->cost);
    op.rewrittenOn |= 1U << device;
    setGroup(op, device, rewrite->group);
    if (rewrite->hasViews)
      addViewCosts(view, rewrites->outerViewsOf(view, *rewrite, static_cast<int>(device)), op,
                   device);
  }

  /// Within a partition, the views on both sides of a tensor of high rank become one reshape, or
  /// none. If the tensor crosses to or from the device, each side has its own.
  void addViewCosts(const OpView &view, const OuterViews &views, search::Op &op, size_t device) {
    const auto computedShape = [&](const TensorFacts &tensor) {
      return computedShapes.lookup_or({tensor.value, device},
                                      patterns::flattenedShape(tensor.shape));
    };
    const auto reshapeUs = [&](const TensorFacts &tensor) {
      return RewriteFinder::reshapeUs(tensor, targets[device]);
    };
    *op.costUs[device] += views.innerUs;
    for (const OuterViews::Entry &entry : views.entries) {
      const TensorFacts &input = view.input(entry.operand);
      if (entry.stays || entry.shape != computedShape(input))
        *op.costUs[device] += reshapeUs(input);
      else if (const std::optional<int> index = tensorFor(input.value);
               index && entry.shape != patterns::flattenedShape(input.shape))
        graph.tensors[*index].uploadUs[device] += reshapeUs(input);
    }
    for (const auto [output, exit] : llvm::zip(view.outputs, views.exits))
      if (const std::optional<int> index = tensorFor(output->value);
          index && output->rank() > commonRank) {
        const Shape shape =
            exit.empty() && view.input(0).rank() > commonRank ? computedShape(view.input(0)) : exit;
        computedShapes[{output->value, device}] = shape;
        if (shape != patterns::flattenedShape(output->shape))
          graph.tensors[*index].downloadUs[device] += reshapeUs(*output);
      }
    for (const TensorFacts *tensor : view.tensors()) {
      const std::optional<int> index = tensorFor(tensor->value);
      if (!index || tensor->rank() <= commonRank || !viewed.insert({*index, device}).second)
        continue;
      const double us = RewriteFinder::reshapeUs(*tensor, targets.front());
      graph.tensors[*index].uploadUs[device] += us;
      graph.tensors[*index].downloadUs[device] += us;
    }
  }

  void connect(Operation *op, search::Op &own) {
    const int index = static_cast<int>(graph.ops.size()) - 1;
    forEachInput(op, [&](Value value) {
      if (const std::optional<int> tensor = tensorFor(value))
        own.inputs.push_back(*tensor);
      else if (const auto source = orderSources.find(value); source != orderSources.end())
        own.after.push_back(source->second);
      for (const Value measured : facts.shapeSourcesOf(value))
        if (const auto source = orderSources.find(measured); source != orderSources.end())
          own.after.push_back(source->second);
    });
    for (const Value result : op->getResults()) {
      const std::optional<int> tensor = tensorFor(result);
      if (!tensor || onnx::isOnnxOp(op))
        orderSources[result] = index;
      if (!tensor)
        continue;
      own.outputs.push_back(*tensor);
      if (llvm::any_of(facts.usersOf(result), [&](Operation *user) { return leavesGraph(user); }))
        graph.outputs.push_back(*tensor);
    }
    if (facts.isStateful(op))
      if (const int previous = std::exchange(lastStateful, index); previous >= 0)
        own.after.push_back(previous);
    search::dropRepeats(own.inputs);
    search::dropRepeats(own.after);
  }

  bool leavesGraph(Operation *user) const {
    Operation *ancestor = region.block->findAncestorOpInBlock(*user);
    return !ancestor || (ancestor == &region.block->back() && region.block->mightHaveTerminator());
  }

  void collectWeights(const OpView &view, search::Op &op) {
    const OperandList &shapes = view.info->shapeOperands;
    for (const auto [index, input] : llvm::enumerate(view.inputs))
      if (input->constant && !input->absent && !llvm::is_contained(shapes, index))
        weights.collect(input->value, op.weights);
    if (view.decomposition && view.decomposition->kind == Decomposition::Kind::Body)
      for (const OpView &part : view.decomposition->parts)
        collectWeights(part, op);
    search::dropRepeats(op.weights);
  }

  const ModelFacts &facts;
  const GraphRegion &region;
  ArrayRef<Target> targets;
  WeightTable &weights;
  RewriteFinder *rewrites;
  search::Graph graph;
  DenseMap<Value, int> tensorIndices;
  /// The op that yields each value that is no tensor of the problem, such as a token, and each
  /// whose shape may be read.
  DenseMap<Value, int> orderSources;
  /// The pairs of a tensor and a device whose transfer costs already include a reshape on the host.
  DenseSet<std::pair<int, size_t>> viewed;
  /// For a tensor of high rank and a device, the shape in which the device computes it.
  DenseMap<std::pair<Value, size_t>, Shape> computedShapes;
  int lastStateful = -1;
};

} // namespace

search::Problem extractProblem(const ModelFacts &facts, ArrayRef<GraphRegion> regions,
                               ArrayRef<Target> targets, RewriteFinder *rewrites) {
  search::Problem problem;
  for (const Target &target : targets) {
    search::Device &device = problem.devices.emplace_back(search::Device{target.device.name()});
    if (problem.deviceCount() == 1)
      continue;
    const v1::StockDelegate &delegate = target.device.delegate();
    device.launchUs = target.device.handover().launch_us();
    device.delegateMinOps = delegate.min_ops();
    device.delegateAllowsDynamicTensors = target.rules.deviceWide().starts_with_dynamic_tensors();
    if (delegate.has_max_partitions())
      device.delegateMaxPartitions = delegate.max_partitions();
  }
  WeightTable weights(facts, problem.weightBytes);
  for (const GraphRegion &region : regions)
    problem.graphs.push_back(GraphBuilder(facts, region, targets, weights, rewrites).build());
  return problem;
}

std::vector<Value> tensorValuesOf(const ModelFacts &facts, const GraphRegion &region) {
  llvm::SetVector<Value, std::vector<Value>> values;
  const auto add = [&](Value value) {
    if (const TensorFacts &tensor = facts.tensor(value); canCross(tensor))
      values.insert(tensor.value);
  };
  // In the order in which `GraphBuilder::connect` numbers them.
  for (Operation *op : region.ops) {
    forEachInput(op, add);
    llvm::for_each(op->getResults(), add);
  }
  return values.takeVector();
}

std::string subjectOf(const ModelFacts &facts, const GraphRegion &region) {
  WorkKind kind;
  for (Operation *op : region.ops)
    kind.add(workOf(facts.view(op)));
  return kind.subject();
}

} // namespace tac
