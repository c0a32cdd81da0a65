#include "formats/tflite/lowering.h"

#include "dialect/attributes.h"
#include "dialect/call_graph.h"
#include "dialect/diagnostics.h"
#include "dialect/op_semantics.h"
#include "dialect/tfl_dialect.h"
#include "dialect/transforms/inlining.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/operator_options.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac::tflite {
namespace {

/// A literal is copied into the function that uses it. Any other value becomes an argument.
bool isCloned(Value value) { return value.getDefiningOp() && isLiteral(value.getDefiningOp()); }

class RegionLowering {
public:
  RegionLowering(Operation *op, SymbolTable &symbols) : op(op), symbols(symbols), builder(op) {
    size_t operandsLeft = op->getNumOperands();
    forEachInput(op, [&](Value value) {
      if (operandsLeft > 0)
        --operandsLeft;
      else
        (isCloned(value) ? literals : captured).insert(value);
    });
  }

  void lowerIf() {
    OperationState state(op->getLoc(), infoOf(OpKind::TfIf).name, op->getOperands(),
                         op->getResultTypes(), op->getAttrs());
    state.addOperands(captured.getArrayRef());
    for (auto [role, region] :
         llvm::zip(std::array{"then_branch", "else_branch"}, op->getRegions()))
      state.addAttribute(role, SymbolRefAttr::get(toFunction(region, role, /*passesOn=*/false)));
    state.addAttribute("is_stateless", builder.getBoolAttr(false));
    replaceWith(state);
  }

  void lowerWhile() {
    OperationState state(op->getLoc(), infoOf(OpKind::TfWhile).name, op->getOperands(),
                         op->getResultTypes(), op->getAttrs());
    state.addOperands(captured.getArrayRef());
    llvm::append_range(state.types, ValueRange(captured.getArrayRef()).getTypes());
    state.addAttribute("cond",
                       SymbolRefAttr::get(toFunction(op->getRegion(0), "while_cond", false)));
    state.addAttribute("body",
                       SymbolRefAttr::get(toFunction(op->getRegion(1), "while_body", true)));
    replaceWith(state);
  }

private:
  /// With `passesOn`, the function also returns what it captured, for the next iteration.
  func::FuncOp toFunction(Region &region, StringRef name, bool passesOn) {
    auto function = func::FuncOp::create(op->getLoc(), name, builder.getFunctionType({}, {}));
    function.setPrivate();
    symbols.insert(function);
    function.getBody().takeBody(region);
    Block &body = function.empty() ? function.getBody().emplaceBlock() : function.front();
    SmallVector<Value> results;
    const auto rebind = [&](Value outer, Value inner) {
      outer.replaceUsesWithIf(inner,
                              [&](OpOperand &use) { return function->isAncestor(use.getOwner()); });
    };
    OpBuilder inside = OpBuilder::atBlockBegin(&body);
    for (const Value literal : literals)
      rebind(literal, inside.clone(*literal.getDefiningOp())->getResult(0));
    for (const Value value : captured)
      rebind(value, body.addArgument(value.getType(), value.getLoc()));
    if (!body.empty() && isOp(&body.back(), OpKind::Yield)) {
      results = body.back().getOperands();
      body.back().erase();
    }
    if (passesOn)
      llvm::append_range(results, body.getArguments().take_back(captured.size()));
    inside.setInsertionPointToEnd(&body);
    func::ReturnOp::create(inside, op->getLoc(), results);
    function.setType(builder.getFunctionType(body.getArgumentTypes(), ValueRange(results)));
    return function;
  }

  void replaceWith(OperationState &state) {
    op->replaceAllUsesWith(builder.create(state)->getResults().take_front(op->getNumResults()));
    op->erase();
  }

  Operation *op;
  SymbolTable &symbols;
  OpBuilder builder;
  llvm::SetVector<Value> captured;
  llvm::SetVector<Value> literals;
};

/// A loop as the reader makes it: each region only calls the function of a subgraph.
bool onlyForwards(Operation *op) {
  return isOp(op, OpKind::While) && llvm::all_of(op->getRegions(), [](Region &region) {
           func::CallOp call = forwardingCall(region.front());
           return call && !call->hasAttr(attr::interfaceName);
         });
}

absl::Status checkFits(Operation *op) {
  const Builtin *builtin = builtinForOp(op->getName().getStringRef());
  const auto isForeignToken = [](Type type) {
    return isToken(type) && !isa<tfl::ControlType>(type);
  };
  if (!builtin || op->getNumRegions() > 0 || llvm::any_of(op->getOperandTypes(), isForeignToken) ||
      llvm::any_of(op->getResultTypes(), isForeignToken))
    return invalid("a .tflite file cannot hold this op");
  return checkNothingIsDropped(op, builtin->options);
}

/// Names the first op of another dialect that a file cannot hold.
absl::Status checkForeignOpsFit(ModuleOp module) {
  absl::Status status;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (status.ok() && !op->isRegistered() && !isLiteral(op))
        if (const absl::Status own = checkFits(op); !own.ok())
          status = at(op, own);
    });
  return status;
}

} // namespace

absl::Status lowerForTflite(ModuleOp module) {
  TAC_RETURN_IF_ERROR(checkForeignOpsFit(module));
  std::vector<Operation *> withRegions;
  bool hasCalls = false;
  const auto needsInlining = [](Operation *op) {
    return isa<func::CallOp>(op) && !onlyForwards(op->getParentOp());
  };
  module.walk([&](Operation *op) {
    hasCalls |= needsInlining(op);
    if (op->getNumRegions() == 2 && (isOp(op, OpKind::If) || isOp(op, OpKind::While)) &&
        !onlyForwards(op))
      withRegions.push_back(op);
  });
  if (!withRegions.empty()) {
    SymbolTable symbols(module);
    for (Operation *op : withRegions) {
      if (payloadOf(op->getParentOp()) == op && isLoop(op))
        return invalid(
            "a .tflite file cannot hold a control node around a loop with inline bodies");
      RegionLowering lowering(op, symbols);
      isLoop(op) ? lowering.lowerWhile() : lowering.lowerIf();
    }
  }
  return hasCalls ? inlineCalls(module, needsInlining) : absl::OkStatus();
}

} // namespace tac::tflite
