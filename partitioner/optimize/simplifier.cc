#include "partitioner/optimize/simplifier.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "dialect/op_version.h"
#include "partitioner/optimize/op_order.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/optimize/static_shapes.h"

#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <map>

using namespace mlir;

namespace tac::optimizer {
namespace {

constexpr llvm::StringLiteral staticShapes = "make_shapes_static";
constexpr llvm::StringLiteral folding = "fold_constants";
constexpr llvm::StringLiteral deadOps = "remove_dead_ops";
constexpr llvm::StringLiteral duplicates = "remove_duplicates";
constexpr llvm::StringLiteral versions = "lower_versions";

/// In the order in which they are tried on an op.
std::vector<NamedPattern> allPatterns(Guard whereWorkGoes) {
  return {{folding, foldConstants, whereWorkGoes},
          {"remove_identities", removeIdentity},
          {"merge_conversions", mergeConversions},
          {"drop_broadcasts", dropBroadcast, whereWorkGoes},
          {"narrow_integers", narrowIntegers, whereWorkGoes},
          {"merge_layout_ops", mergeLayoutOps},
          {"absorb_reshapes", absorbReshape},
          {"sink_transposes", sinkTranspose},
          {"sink_reshapes", sinkReshape},
          {"fuse_gelu", fuseGelu},
          {"fuse_hard_swish", fuseHardSwish},
          {"fuse_scale_and_bias", fuseScaleAndBias},
          {"fuse_pad", fusePad},
          {"fuse_activation", fuseActivation}};
}

bool tryPattern(const NamedPattern &named, Operation *op, Workspace &workspace,
                RewriterBase &rewriter) {
  Edit edit(workspace, op);
  if (!named.pattern(op, edit) || !edit.commit(rewriter, named.guard))
    return false;
  workspace.ledger.record(named.name);
  return true;
}

class GuardedPatterns : public RewritePattern {
public:
  GuardedPatterns(MLIRContext *context, Workspace &workspace, ArrayRef<NamedPattern> patterns)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context), workspace(workspace),
        patterns(patterns) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    return success(workspace.isEditable(op) &&
                   llvm::any_of(patterns, [&](const NamedPattern &named) {
                     return tryPattern(named, op, workspace, rewriter);
                   }));
  }

private:
  Workspace &workspace;
  ArrayRef<NamedPattern> patterns;
};

void removeDeadOps(Workspace &workspace, RewriterBase &rewriter) {
  const std::vector<Operation *> ops = workspace.ops();
  for (Operation *op : llvm::reverse(ops)) {
    if (!op->use_empty() || !(isLiteral(op) || workspace.isPure(op)))
      continue;
    if (!isLiteral(op))
      workspace.ledger.record(deadOps);
    rewriter.eraseOp(op);
  }
}

/// Equal for operands that have the same values.
const void *identityOf(Value operand) {
  if (const ElementsAttr data = hasHiddenScales(operand) ? nullptr : literalData(operand))
    return data.getAsOpaquePointer();
  return isAbsent(operand) ? nullptr : operand.getAsOpaquePointer();
}

/// All that decides an op's results, but for the types of its operands.
std::vector<const void *> keyOf(Operation *op) {
  std::vector<const void *> key = {op->getBlock(), op->getName().getAsOpaquePointer(),
                                   op->getPropertiesAsAttribute().getAsOpaquePointer()};
  key.push_back(isTfl(op) ? entry(operatorInfo(op), operator_field::options).getAsOpaquePointer()
                          : op->getRawDictionaryAttrs().getAsOpaquePointer());
  for (const Value operand : op->getOperands())
    key.insert(key.end(), {identityOf(operand), operand.getType().getAsOpaquePointer()});
  for (const Type type : op->getResultTypes())
    key.push_back(type.getAsOpaquePointer());
  return key;
}

void removeDuplicates(Workspace &workspace, RewriterBase &rewriter) {
  std::map<std::vector<const void *>, Operation *> firsts;
  const NamedPattern useFirst{duplicates, [&](Operation *op, Edit &edit) {
                                const auto [first, isNew] = firsts.try_emplace(keyOf(op), op);
                                for (const auto [old, now] :
                                     llvm::zip(op->getResults(), first->second->getResults()))
                                  edit.replace(old, now);
                                return !isNew;
                              }};
  for (Operation *op : workspace.editableOps())
    if (op->getNumRegions() == 0 && workspace.isEditable(op))
      tryPattern(useFirst, op, workspace, rewriter);
}

void lowerVersions(Workspace &workspace) {
  for (Operation *op : workspace.ops())
    if (const DictionaryAttr info = operatorInfo(op);
        info && leastVersion(op) < opVersion(op) && workspace.isPure(op)) {
      op->setDiscardableAttr(attr::operatorInfo,
                             withEntry(info, operator_field::version,
                                       Builder(op).getI32IntegerAttr(leastVersion(op))));
      workspace.ledger.record(versions);
    }
}

} // namespace

std::vector<StringRef> simplificationNames() {
  std::vector<StringRef> names = {staticShapes, deadOps, duplicates, versions};
  for (const NamedPattern &named : allPatterns(Guard::None))
    names.push_back(named.name);
  return names;
}

void applyPatterns(Workspace &workspace, ArrayRef<NamedPattern> patterns) {
  RewritePatternSet set(workspace.module.getContext());
  set.add<GuardedPatterns>(workspace.module.getContext(), workspace, patterns);
  const FrozenRewritePatternSet frozen(std::move(set));
  // An edit has the driver look at its new ops and their users again. Unused ops are the business
  // of `removeDeadOps`, which knows those that must stay.
  std::vector<Operation *> ops = workspace.editableOps();
  std::erase_if(ops, [](Operation *op) { return op->use_empty(); });
  const size_t before = workspace.ledger.total;
  for (ArrayRef<Operation *> rest = ops; !rest.empty();) {
    auto function = rest.front()->getParentOfType<func::FuncOp>();
    const auto own = rest.take_while([&](Operation *op) { return function->isAncestor(op); });
    rest = rest.drop_front(own.size());
    GreedyRewriteConfig config;
    config.enableFolding(false)
        .enableConstantCSE(false)
        .setListener(&workspace)
        .setScope(&function.getBody());
    config.setMaxNumRewrites(20 * std::ssize(own));
    // The driver takes the last op first.
    std::ignore = applyOpPatternsGreedily(llvm::to_vector(llvm::reverse(own)), frozen, config);
  }
  if (workspace.ledger.total == before)
    return;
  llvm::SmallSetVector<Block *, 4> blocks;
  for (Operation *op : workspace.ops())
    blocks.insert(op->getBlock());
  for (Block *block : blocks)
    restoreOrder(*block);
}

void simplify(Workspace &workspace, const SimplifyOptions &options) {
  const auto isOn = [&](StringRef name) { return !options.skipped.contains(name); };
  std::vector<NamedPattern> patterns =
      allPatterns(options.isRepairedAfterwards ? Guard::None : Guard::NoWorse);
  const NamedPattern fold = patterns.front();
  std::erase_if(patterns, [&](const NamedPattern &named) { return !isOn(named.name); });
  IRRewriter rewriter(workspace.module.getContext(), &workspace);

  // Shapes and constants follow from each other, so both are settled in one pass from the inputs.
  for (Operation *op : workspace.ops()) {
    if (isOn(staticShapes) && makeShapesStatic(op, workspace, options.mayChangeResults))
      workspace.ledger.record(staticShapes);
    if (isOn(folding) && !op->use_empty() && workspace.isEditable(op))
      tryPattern(fold, op, workspace, rewriter);
  }
  if (isOn(versions))
    lowerVersions(workspace);
  constexpr int mostRounds = 4;
  for (int round = 0; round < mostRounds; ++round) {
    if (isOn(deadOps))
      removeDeadOps(workspace, rewriter);
    if (isOn(duplicates))
      removeDuplicates(workspace, rewriter);
    const size_t before = workspace.ledger.total;
    applyPatterns(workspace, patterns);
    if (workspace.ledger.total == before)
      return;
  }
}

} // namespace tac::optimizer
