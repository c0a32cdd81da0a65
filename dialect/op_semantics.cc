#include "dialect/op_semantics.h"

#include "dialect/attributes.h"
#include "dialect/tfl_dialect.h"

#include <mlir/IR/Builders.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

using namespace mlir;

namespace tac {
namespace {

bool hasDecomposition(Operation *op, const OpInfo &info) {
  return info.hasDecomposition && (op->getNumResults() > 0 || info.decomposesWithoutResults);
}

/// From tflite/converter/stablehlo/transforms/composite_lowering_patterns.td in LiteRT.
constexpr std::array<std::pair<OpKind, llvm::StringLiteral>, 2> builtinComposites = {
    {{OpKind::Gelu, "aten.gelu.default"}, {OpKind::HardSwish, "aten.hardswish.default"}}};

} // namespace

Operation *payloadOf(Operation *op) {
  if (op->getNumRegions() == 1 && isOp(op, OpKind::ControlNode))
    return &op->getRegion(0).front().front();
  return op;
}

Operation *wrapInControlNode(Operation *op, ValueRange after) {
  OpBuilder builder(op);
  OperationState state(op->getLoc(), infoOf(OpKind::ControlNode).name, after, op->getResultTypes());
  state.addTypes(tfl::ControlType::get(op->getContext()));
  Block &body = state.addRegion()->emplaceBlock();
  Operation *node = builder.create(state);
  op->replaceAllUsesWith(node->getResults().drop_back());
  op->moveBefore(&body, body.end());
  builder.setInsertionPointToEnd(&body);
  builder.create(op->getLoc(), builder.getStringAttr(infoOf(OpKind::Yield).name), op->getResults());
  return node;
}

std::string opType(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (isOp(op, OpKind::Custom))
    return ("custom:" + stringOf(op->getAttr("custom_code"))).str();
  name.consume_front("tfl.");
  return name.str();
}

llvm::iterator_range<Block::iterator> bodyOps(Block &block) {
  return {block.begin(), block.mightHaveTerminator() ? std::prev(block.end()) : block.end()};
}

bool isToken(Type type) {
  auto opaque = dyn_cast<OpaqueType>(type);
  return opaque ? llvm::is_contained({"control", "token", "token_v1"}, opaque.getTypeData())
                : isa<tfl::ControlType>(type);
}

bool isLiteral(Operation *op) {
  return op->getNumOperands() == 0 && op->getNumResults() == 1 && op->getNumRegions() == 0 &&
         infoOf(op).isLiteral;
}

bool isStateless(Operation *op) {
  if (!op->isRegistered() || isOp(op, OpKind::Custom)) {
    const OpInfo &info = infoOf(op);
    return info.isStateless && (info.isCustom || hasDecomposition(op, info));
  }
  return op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

bool isLoop(Operation *op) { return infoOf(op).isLoop; }

bool isScope(Operation *op) {
  return op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock() && infoOf(op).isScope;
}

bool isControlFlow(Operation *op) {
  const OpInfo &info = infoOf(op);
  // Until it is deserialized, the module that this op runs is only a string.
  if (info.kind == OpKind::TfXlaCallModule)
    return op->hasAttr("_entry_function");
  return info.isScope ? isScope(op) : info.isControlFlow;
}

bool hasDecomposition(Operation *op) {
  return !op->isRegistered() && hasDecomposition(op, infoOf(op));
}

StringRef compositeNameOf(OpKind builtin) {
  for (const auto &[kind, name] : builtinComposites)
    if (kind == builtin)
      return name;
  return "";
}

OpKind builtinOfComposite(Operation *composite) {
  for (const auto &[kind, name] : builtinComposites)
    if (stringOf(composite->getAttr("name")) == name && composite->getNumOperands() == 1 &&
        composite->getNumResults() == 1 && !composite->getDiscardableAttr(attr::resultInfos))
      return kind;
  return OpKind::Unknown;
}

void forEachInput(Operation *op, function_ref<void(Value)> visit) {
  for (const Value operand : op->getOperands())
    visit(operand);
  for (Region &region : op->getRegions())
    region.walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        if (!region.isAncestor(operand.getParentRegion()))
          visit(operand);
    });
}

} // namespace tac
