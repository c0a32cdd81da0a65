#include "partitioner/rewrites/rewrite_finder.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/catalogue.h"
#include "partitioner/rewrites/patterns.h"

#include <llvm/Support/SaveAndRestore.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/OwningOpRef.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

/// The one user of a comparison, on which a device's support for that may depend. Else null.
Operation *decidingUser(Operation *op) {
  const bool isCondition = infoOf(op).isElementwise && op->hasOneUse() &&
                           rankOf(op->getResult(0)) <= commonRank &&
                           getElementTypeOrSelf(op->getResult(0)).isInteger(1);
  Operation *user = isCondition ? *op->user_begin() : nullptr;
  return user && user->isRegistered() && user->getNumResults() == 1 && isStateless(user) ? user
                                                                                         : nullptr;
}

/// One op in a function of its own, with its constants.
class Sandbox {
public:
  explicit Sandbox(const OpView &view)
      : module(ModuleOp::create(view.op->getLoc())),
        builder(OpBuilder::atBlockEnd(module->getBody())) {
    markAsTrial(*module);
    const Location location = module->getLoc();
    auto function =
        func::FuncOp::create(builder, location, "main", builder.getFunctionType({}, {}));
    body = &function.getBody().emplaceBlock();
    builder.setInsertionPointToEnd(body);
    op = copy(view.op);
    for (const auto [operand, input] : llvm::zip(op->getOperands(), view.inputs))
      if (isa<BlockArgument>(operand))
        shapes[operand] = input->shape;
    SmallVector<Value> used;
    if (Operation *user = decidingUser(view.op))
      used.push_back(copy(user)->getResult(0));
    else
      for (const OpResult result : view.op->getResults())
        if (!result.use_empty())
          used.push_back(op->getResult(result.getResultNumber()));
    func::ReturnOp::create(builder, location, used);
    function.setType(builder.getFunctionType(body->getArgumentTypes(), ValueRange(used)));
  }

  ModelFacts facts() { return ModelFacts(*module, shapes); }

  double constantBytes() const {
    double bytes = 0;
    for (Operation &next : *body)
      bytes += next.getNumResults() == 1 ? literalBytes(next.getResult(0)) : 0;
    return bytes;
  }

  Operation *op = nullptr;

private:
  Operation *copy(Operation *original) {
    for (const Value operand : original->getOperands()) {
      if (copies.contains(operand))
        continue;
      if (isStoredConstant(operand))
        copy(operand.getDefiningOp());
      else
        copies.map(operand, body->addArgument(operand.getType(), module->getLoc()));
    }
    return builder.clone(*original, copies);
  }

  OwningOpRef<ModuleOp> module;
  OpBuilder builder;
  Block *body = nullptr;
  IRMapping copies;
  DenseMap<Value, Shape> shapes;
};

std::vector<uintptr_t> cacheKeyOf(const OpView &op, const Target &target) {
  std::vector<uintptr_t> key;
  const auto add = [&](const void *pointer) {
    key.push_back(reinterpret_cast<uintptr_t>(pointer));
  };
  add(&target);
  add(op.op->getName().getAsOpaquePointer());
  add(op.op->getPropertiesAsAttribute().getAsOpaquePointer());
  for (const auto [operand, input] : llvm::zip(op.op->getOperands(), op.inputs)) {
    add(operand.getType().getAsOpaquePointer());
    llvm::append_range(key, input->shape);
    key.push_back(llvm::find(op.op->getOperands(), operand) - op.op->operand_begin());
    for (Operation *source = input->constant ? operand.getDefiningOp() : nullptr; source;
         source = source->getNumOperands() > 0 ? source->getOperand(0).getDefiningOp() : nullptr) {
      add(source->getName().getAsOpaquePointer());
      add(source->getResult(0).getType().getAsOpaquePointer());
      add(literalData(source->getResult(0)).getAsOpaquePointer());
      add(entry(tensorInfo(source->getResult(0)), tensor_field::quantization).getAsOpaquePointer());
    }
  }
  for (const TensorFacts *output : op.outputs) {
    add(output->value.getType().getAsOpaquePointer());
    key.push_back(output->value.use_empty() ? 0 : 1);
  }
  if (Operation *user = decidingUser(op.op)) {
    add(user->getName().getAsOpaquePointer());
    add(user->getResult(0).getType().getAsOpaquePointer());
  }
  return key;
}

/// Whether the producer or consumer of each high-rank tensor of the op is in the same block, so
/// that a reshape can be moved into that op's partition.
bool hasOnlyInnerHighRanks(const OpView &op, const ModelFacts &facts) {
  Block *block = op.op->getBlock();
  const auto isInner = [&](Operation *other) {
    return other && other->getBlock() == block && !facts.isMarker(other) &&
           !other->mightHaveTrait<OpTrait::IsTerminator>();
  };
  const auto isHigh = [](const TensorFacts *tensor) {
    return !tensor->constant && tensor->rank() > commonRank;
  };
  return llvm::all_of(
             op.op->getOperands(),
             [&](Value in) { return !isHigh(&facts.tensor(in)) || isInner(in.getDefiningOp()); }) &&
         llvm::all_of(op.outputs, [&](auto *out) {
           return !isHigh(out) || llvm::all_of(out->value.getUsers(), isInner);
         });
}

bool joinGroup(RewriteTree &tree, std::optional<int32_t> group) {
  return !group || std::exchange(tree.group, group).value_or(*group) == *group;
}

} // namespace

SmallVector<v1::Rewrite> RewriteTree::steps() const {
  SmallVector<v1::Rewrite> all = {rewrite == v1::REWRITE_UNSPECIFIED ? v1::REWRITE_REDUCE_RANK
                                                                     : rewrite};
  for (const RewriteTree *part : parts)
    for (const v1::Rewrite step : part ? part->steps() : SmallVector<v1::Rewrite>())
      if (!llvm::is_contained(all, step))
        all.push_back(step);
  return all;
}

void expand(Operation *op, const RewriteTree &tree, function_ref<void(v1::Rewrite)> visit) {
  const std::vector<Operation *> made = rewrite(op, tree.rewrite);
  if (!made.empty())
    visit(tree.rewrite);
  if (made.size() == tree.parts.size())
    for (const auto [part, own] : llvm::zip(made, tree.parts))
      if (own)
        expand(part, *own, visit);
}

RewriteFinder::RewriteFinder(const ModelFacts &facts, ArrayRef<Target> targets,
                             RewriteChoices choices)
    : facts(facts), targets(targets), choices(choices) {}

SmallVector<v1::Rewrite> RewriteFinder::candidates(Operation *op, const Target &target) const {
  return choices.rewrites ? candidatesFor(op, *choices.rewrites) : candidatesFor(op, target.device);
}

const RewriteTree *RewriteFinder::find(const OpView &op, int device) {
  const Target &target = targets[device];
  const auto isFixed = [&](Value operand) {
    const TensorFacts &tensor = facts.tensor(operand);
    return !tensor.variable && (!tensor.constant || isStoredConstant(operand));
  };
  if (candidates(op.op, target).empty() || !isRewritable(op.op) ||
      !llvm::all_of(op.op->getOperands(), isFixed) || !hasReliableShapes(op))
    return nullptr;
  const RewriteTree *tree = cheapest(op, target);
  if (!tree || (tree->hasViews && !hasOnlyInnerHighRanks(op, facts)))
    return nullptr;
  return byOp[{op.op, device}] = tree;
}

bool RewriteFinder::hasReliableShapes(const OpView &op) {
  // Old converters leave a static shape on a tensor that the runtime resizes.
  if (!unreliable) {
    DenseSet<Value> &values = unreliable.emplace();
    for (func::FuncOp function : facts.calls().functions())
      function.getBody().walk<WalkOrder::PreOrder>([&](Operation *next) {
        const bool taints =
            (isOp(payloadOf(next), OpKind::Custom) && !isStateless(payloadOf(next))) ||
            llvm::any_of(next->getOperands(), [&](Value in) { return values.contains(in); });
        for (const Value result : next->getResults())
          if (taints || facts.tensor(result).dynamic)
            values.insert(result);
      });
  }
  return !unreliable->contains(op.output().value);
}

const RewriteTree *RewriteFinder::cheapest(const OpView &op, const Target &target) {
  // Some rewrites apply without end to what they make.
  constexpr int deepest = 5;
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > deepest)
    return nullptr;
  // An op that is met again while it is being tried counts as having no rewrite, which ends any
  // cycle.
  const auto [known, isNew] = cache.try_emplace(cacheKeyOf(op, target), nullptr);
  if (!isNew)
    return known->second;
  std::optional<RewriteTree> best;
  for (const v1::Rewrite rewrite : candidates(op.op, target))
    if (std::optional<RewriteTree> tree = tryRewrite(op, target, rewrite);
        tree && tree->addedBytes <= choices.mostAddedBytes &&
        (!best || tree->cost.us < best->cost.us))
      best = std::move(tree);
  return known->second = best ? &trees.emplace_back(*std::move(best)) : nullptr;
}

std::optional<RewriteTree> RewriteFinder::tryRewrite(const OpView &op, const Target &target,
                                                     v1::Rewrite rewrite) {
  Sandbox sandbox(op);
  const double bytesBefore = sandbox.constantBytes();
  const std::vector<Operation *> made = tac::rewrite(sandbox.op, rewrite);
  if (made.empty())
    return std::nullopt;
  const ModelFacts scope = sandbox.facts();
  RewriteTree tree{.rewrite = rewrite, .addedBytes = sandbox.constantBytes() - bytesBefore};
  for (Operation *next : made) {
    const OpView view = scope.view(next);
    const Verdict verdict = target.rules.judge(view, scope);
    if (choices.mayUseHost && verdict.isRefused) {
      tree.parts.push_back(nullptr);
      tree.cost += targets.front().model.costOf(view, workOf(view));
      tree.cost.us += target.device.handover().launch_us();
      continue;
    }
    if (verdict.isTaken()) {
      tree.parts.push_back(nullptr);
      tree.cost += target.model.costOf(view, workOf(view),
                                       fusedOperand(view) ? Fusion::WithProducer : Fusion::Alone);
      if (!joinGroup(tree, target.rules.groupOf(view)))
        return std::nullopt;
      continue;
    }
    const RewriteTree *part = view.is(OpKind::Reshape) ? asView(view, scope, target) : nullptr;
    part = part ? part : cheapest(view, target);
    if (!part || !joinGroup(tree, part->group))
      return std::nullopt;
    tree.parts.push_back(part);
    tree.cost += part->cost;
    tree.hasViews |= part->hasViews;
    tree.addedBytes += part->addedBytes;
  }
  return tree;
}

const RewriteTree *RewriteFinder::asView(const OpView &op, const ModelFacts &scope,
                                         const Target &target) {
  if (!llvm::is_contained(candidates(op.op, target), v1::REWRITE_REDUCE_RANK) ||
      !isStatic(op.input(0).value) || !isStatic(op.output().value) ||
      std::max(op.input(0).rank(), op.output().rank()) <= commonRank)
    return nullptr;
  std::array ends = {op.input(0), op.output()};
  for (TensorFacts &end : ends)
    if (end.rank() > commonRank)
      end.shape = patterns::flattenedShape(end.shape);
  OpView lowered = op;
  lowered.inputs[0] = &ends.front();
  lowered.outputs[0] = &ends.back();
  if (!target.rules.accepts(lowered, scope))
    return nullptr;
  return &trees.emplace_back(RewriteTree{.group = target.rules.groupOf(lowered), .hasViews = true});
}

const OuterViews &RewriteFinder::outerViewsOf(const OpView &op, const RewriteTree &tree,
                                              int device) {
  const auto [known, isNew] = outerViews.try_emplace(&tree);
  OuterViews &views = known->second;
  if (!isNew)
    return views;
  Sandbox sandbox(op);
  const SmallVector<Value> operands(sandbox.op->getOperands());
  Block *body = sandbox.op->getBlock();
  expand(sandbox.op, tree, [](v1::Rewrite) {});
  const ModelFacts scope = sandbox.facts();
  const auto beforeViews = [](Value value) {
    while (rankOf(value) > commonRank && value.getDefiningOp() &&
           isOp(value.getDefiningOp(), OpKind::Reshape))
      value = value.getDefiningOp()->getOperand(0);
    return value;
  };
  for (Operation &next : *body) {
    if (!isOp(&next, OpKind::Reshape) || rankOf(next.getOperand(0)) <= commonRank ||
        rankOf(next.getResult(0)) > commonRank)
      continue;
    const Value source = beforeViews(next.getOperand(0));
    const Value result = next.getResult(0);
    const bool stays = entry(tensorInfo(result), tensor_field::index) != nullptr;
    if (rankOf(source) > commonRank)
      views.entries.push_back(
          {static_cast<unsigned>(llvm::find(operands, source) - operands.begin()),
           Shape(shapeOf(result)), stays});
    else if (stays || shapeOf(source) != shapeOf(result))
      views.innerUs += reshapeUs(scope.tensor(result), targets[device]);
  }
  auto returned = body->back().operand_begin();
  for (const Value result : op.op->getResults()) {
    const Value source =
        result.use_empty() || rankOf(result) <= commonRank ? nullptr : beforeViews(*returned);
    views.exits.push_back(source && rankOf(source) <= commonRank ? Shape(shapeOf(source))
                                                                 : Shape());
    returned += result.use_empty() ? 0 : 1;
  }
  return views;
}

double RewriteFinder::reshapeUs(const TensorFacts &tensor, const Target &target) {
  Work work{.kernel = v1::KERNEL_CLASS_RESHAPE,
            .precision = tensor.element.bits == 8 ? v1::PRECISION_INT8 : v1::PRECISION_FLOAT};
  work.read.add(tensor);
  work.written.add(tensor);
  return target.model.costOf(work).us;
}

} // namespace tac
