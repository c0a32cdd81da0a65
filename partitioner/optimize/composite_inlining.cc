#include "partitioner/optimize/composite_inlining.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "dialect/transforms/inlining.h"

using namespace mlir;

namespace tac::optimizer {
namespace {

bool isBetterInlined(Operation *op, const ModelFacts &facts, ArrayRef<Target> targets) {
  const auto callees = facts.calls().calleesOf(op);
  // NPU plugins look for these, and other dialects' converters for all composites.
  if (callees.size() != 1 || !canInline(op, callees[0].second) || !operatorInfo(op) ||
      llvm::is_contained({"odml.cpu_call", "odml.npu_call"}, stringOf(op->getAttr("name"))) ||
      payloadOf(op->getParentOp()) == op)
    return false;
  const OpView view = facts.view(op);
  const auto takesWhole = [&](const Target &target) {
    return target.rules.hasKernelFor(view, facts) && target.rules.accepts(view, facts);
  };
  const auto takesPart = [&](const Target &target) {
    func::FuncOp body = callees[0].second;
    return llvm::any_of(bodyOps(body.front()), [&](Operation &part) {
      return !facts.isConstant(&part) && target.rules.accepts(facts.view(&part), facts);
    });
  };
  return llvm::none_of(targets.drop_front(), takesWhole) &&
         llvm::any_of(targets.drop_front(), takesPart);
}

} // namespace

absl::Status inlineComposites(ModuleOp module, ArrayRef<Target> targets, Ledger &ledger) {
  DenseSet<Operation *> chosen;
  std::optional<ModelFacts> facts;
  module.walk([&](Operation *op) {
    if (isOp(op, OpKind::HloComposite) &&
        isBetterInlined(op, facts ? *facts : facts.emplace(module), targets)) {
      chosen.insert(op);
      ledger.record(inlining);
    }
  });
  return chosen.empty() ? absl::OkStatus()
                        : inlineCalls(module, [&](Operation *op) { return chosen.contains(op); });
}

} // namespace tac::optimizer
