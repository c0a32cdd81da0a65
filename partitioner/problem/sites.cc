#include "partitioner/problem/sites.h"

#include "dialect/op_semantics.h"
#include "support/status.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

/// Nested loops multiply; this keeps their product finite.
constexpr double mostRuns = 1e12;

class SiteFinder {
public:
  SiteFinder(const ModelFacts &facts, uint32_t tripCount) : facts(facts), tripCount(tripCount) {}

  std::vector<Site> run() {
    const CallGraph &calls = facts.calls();
    DenseMap<Operation *, std::vector<Site>> byFunction;
    for (func::FuncOp function : calls.callersFirst()) {
      Site site = callers.lookup_or(function, Site{.runs = 0});
      site.name = printable(function.getName());
      site.isEntry = calls.isEntry(function);
      site.runs += site.isEntry ? 1 : 0;
      addRegion(function.getBody(), site);
      byFunction[function] = std::exchange(found, {});
    }
    for (const func::FuncOp function : calls.functions())
      std::ranges::move(byFunction[function], std::back_inserter(found));
    UniqueNames names;
    for (Site &site : found)
      site.name = names.claim(site.name);
    return std::move(found);
  }

private:
  /// `site` is a pattern for the region's blocks.
  void addRegion(Region &region, const Site &site) {
    for (Block &block : region) {
      if (const func::CallOp call = forwardingCall(block)) {
        addBodies(call, site);
        continue;
      }
      const size_t index = found.size();
      found.push_back(site);
      found[index].block = &block;
      for (Operation &op : bodyOps(block)) {
        if (facts.isConstant(&op))
          continue;
        found[index].ops.push_back(&op);
        addBodies(payloadOf(&op), site);
      }
    }
  }

  Site bodyOf(Operation *op, const Site &outer, bool isCondition) const {
    const bool isInitializer = isNamed(op, "tfl.call_once");
    double runs = isInitializer ? 0 : outer.runs;
    if (isLoop(op))
      runs *= tripCount + (isCondition ? 1.0 : 0.0);
    return {.runs = std::min(runs, mostRuns),
            .isHostOnly = outer.isHostOnly || isInitializer || !isControlFlow(op),
            .isInLoop = outer.isInLoop || isLoop(op)};
  }

  void addBodies(Operation *op, const Site &outer) {
    for (const auto &[role, callee] : facts.calls().calleesOf(op)) {
      const Site body = bodyOf(op, outer, role == "cond");
      Site &total = callers.try_emplace(callee, Site{.runs = 0}).first->second;
      total.runs = std::min(total.runs + body.runs, mostRuns);
      total.isHostOnly |= body.isHostOnly;
      total.isInLoop |= body.isInLoop;
    }
    if (op->getNumRegions() == 0 || !isControlFlow(op))
      return;
    for (auto [index, region] : llvm::enumerate(op->getRegions())) {
      Site body = bodyOf(op, outer, index == 0);
      const std::string loopPart = index == 0 ? "cond" : "body";
      body.name = outer.name + "/" + (isLoop(op) ? loopPart : text("branch{0}", index));
      addRegion(region, body);
    }
  }

  const ModelFacts &facts;
  uint32_t tripCount;
  /// By function, what its callers add up to.
  DenseMap<Operation *, Site> callers;
  std::vector<Site> found;
};

} // namespace

std::vector<Site> findSites(const ModelFacts &facts, uint32_t tripCount) {
  return SiteFinder(facts, tripCount).run();
}

} // namespace tac
