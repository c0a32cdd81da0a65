#include "partitioner/classic/callee_constants.h"

#include "dialect/analysis/model_facts.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/MapVector.h>

using namespace mlir;

namespace tac {

void copyConstantsIntoCallees(ModuleOp module, bool all) {
  const ModelFacts facts(module);
  llvm::MapVector<func::FuncOp, SmallVector<Operation *>> callers;
  module.walk([&](Operation *op) {
    for (const auto &[role, callee] : facts.calls().calleesOf(op))
      callers[callee].push_back(op);
  });
  const auto isWanted = [&](Value value) {
    const TensorFacts &tensor = facts.tensor(value);
    return tensor.constant && isLiteral(value.getDefiningOp()) &&
           (all || tensor.absent || (tensor.element.isInteger() && tensor.element.bits >= 32));
  };

  for (auto &[callee, calls] : callers) {
    // A loop passes other values on its next trip, and so may whoever runs an exported function.
    if (facts.calls().isEntry(callee) || !llvm::all_of(calls, llvm::IsaPred<func::CallOp>))
      continue;
    for (BlockArgument argument : callee.getArguments()) {
      const auto passed = [&](Operation *call) {
        return call->getOperand(argument.getArgNumber());
      };
      const Value constant = passed(calls.front());
      if (!argument.use_empty() && isWanted(constant) &&
          llvm::all_equal(llvm::map_range(calls, passed)))
        argument.replaceAllUsesWith(OpBuilder::atBlockBegin(&callee.front())
                                        .clone(*constant.getDefiningOp())
                                        ->getResult(0));
    }
  }
}

} // namespace tac
