#include "partitioner/optimize/repairs.h"

#include "dialect/attributes.h"
#include "partitioner/rewrites/catalogue.h"

using namespace mlir;

namespace tac::optimizer {
namespace {

std::vector<int> exactRewrites(const llvm::StringSet<> &skipped,
                               v1::Rewrite except = v1::REWRITE_NONE) {
  std::vector<int> rewrites;
  for (int number = v1::REWRITE_NONE + 1; number <= v1::Rewrite_MAX; ++number)
    if (const auto rewrite = static_cast<v1::Rewrite>(number);
        isExact(rewrite) && rewrite != except &&
        (skipped.empty() || !skipped.contains(rewriteName(rewrite))))
      rewrites.push_back(number);
  return rewrites;
}

} // namespace

RepairFinder::RepairFinder(const ModelFacts &facts, ArrayRef<GraphRegion> regions,
                           ArrayRef<Target> targets, const llvm::StringSet<> &skipped)
    : facts(facts), regions(regions), targets(targets), rewrites(exactRewrites(skipped)),
      offloadingRewrites(exactRewrites(skipped, v1::REWRITE_RAISE_RANK)),
      onDevice(facts, targets, {.rewrites = offloadingRewrites}),
      anywhere(facts, targets,
               {.rewrites = rewrites, .mayUseHost = true, .mostAddedBytes = 1 << 16}) {}

std::vector<Repair>
RepairFinder::find(int device, const search::Problem *problem,
                   function_ref<const RewriteTree *(const OpView &, Verdict)> treeFor) {
  const SupportRules &rules = targets[device].rules;
  std::vector<Repair> repairs;
  for (const auto [graph, region] : llvm::enumerate(regions))
    for (const auto [index, op] : llvm::enumerate(region.ops)) {
      if ((problem && problem->graphs[graph].ops[index].runsOn(device)) || region.isHostOnly ||
          !isTfl(op) || op->getNumRegions() > 0 || op->getDiscardableAttr(attr::skipped))
        continue;
      const OpView view = facts.view(op);
      // No exact rewrite changes the precision in which a model computes.
      const ElementType element = view.output().element;
      if (element.isFloat() && !rules.takesType(element.name))
        continue;
      if (const RewriteTree *tree = treeFor(view, rules.judge(view, facts)))
        repairs.push_back({graph, index, op, device, tree});
    }
  return repairs;
}

std::vector<Repair> RepairFinder::forFaults(int device, double bytesLeft) {
  return find(device, nullptr, [&](const OpView &op, Verdict verdict) -> const RewriteTree * {
    if (!verdict.isFault())
      return nullptr;
    const RewriteTree *tree = onDevice.find(op, device);
    if (!tree || tree->addedBytes > bytesLeft)
      tree = anywhere.find(op, device);
    bytesLeft -= tree ? std::clamp(tree->addedBytes, 0.0, bytesLeft) : 0;
    return tree;
  });
}

std::vector<Repair> RepairFinder::forRefusals(int device, const search::Problem &problem) {
  const auto [known, isNew] = refusals.try_emplace(device);
  if (isNew)
    known->second = find(device, &problem, [&](const OpView &op, Verdict verdict) {
      return verdict.isRefused ? onDevice.find(op, device) : nullptr;
    });
  return known->second;
}

void applyRepairs(ArrayRef<Repair> repairs, ArrayRef<Target> targets, Ledger &ledger) {
  for (const Repair &repair : repairs)
    if (ledger.mayGrowBy(repair.tree->addedBytes)) {
      ledger.bytesLeft -= repair.tree->addedBytes;
      expand(repair.op, *repair.tree, [&](v1::Rewrite step) {
        ledger.record(rewriteName(step), targets[repair.device].device.name());
      });
    }
}

} // namespace tac::optimizer
