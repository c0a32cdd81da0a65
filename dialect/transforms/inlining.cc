#include "dialect/transforms/inlining.h"

#include "dialect/attributes.h"
#include "dialect/call_graph.h"
#include "dialect/diagnostics.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace tac {
namespace {

/// Nested calls can double a model at each level.
constexpr size_t mostInlinedOps = 2'000'000;

/// The types at one of TensorFlow's calls may be more or less specific than the callee's, and then
/// need a cast.
Value withType(Value value, Type type, Operation *call, OpBuilder &builder) {
  if (value.getType() == type || call->getName().getDialectNamespace() != "tf")
    return value;
  return builder
      .create(call->getLoc(), builder.getStringAttr(infoOf(OpKind::TfCast).name), value, type)
      ->getResult(0);
}

/// Makes `ops` run after the tokens that `node` waits for, and returns a token that follows them.
Value chainInPlaceOf(Operation *node, MutableArrayRef<Operation *> ops) {
  SmallVector<Value> after(node->getOperands());
  for (Operation *&op : ops) {
    if (isLiteral(op))
      continue;
    if (payloadOf(op) == op)
      op = wrapInControlNode(op, after);
    else
      op->insertOperands(op->getNumOperands(), after);
    after = {op->getResults().back()};
  }
  return after.size() == 1 ? after.front() : nullptr;
}

/// Returns the number of ops made; nothing if the call's order cannot be kept.
std::optional<size_t> replaceByBody(Operation *call, func::FuncOp callee) {
  Operation *outer = payloadOf(call->getParentOp()) == call ? call->getParentOp() : call;
  OpBuilder builder(outer);
  IRMapping mapping;
  for (const auto [argument, operand] : llvm::zip(callee.getArguments(), call->getOperands()))
    mapping.map(argument, withType(operand, argument.getType(), call, builder));
  std::vector<Operation *> copies;
  size_t count = 0;
  for (Operation &op : callee.front().without_terminator())
    copies.emplace_back(builder.clone(op, mapping))->walk([&](Operation *) { ++count; });
  if (const Attribute mark = call->getDiscardableAttr(orderedMark))
    for (Operation *copy : copies)
      copy->setDiscardableAttr(orderedMark, mark);
  for (auto [result, returned] :
       llvm::zip(outer->getResults(), callee.front().back().getOperands())) {
    // Signatures refer to a tensor by its index in the caller's subgraph, so the result keeps it.
    if (const DictionaryAttr info = tensorInfo(result); info && isa<OpResult>(returned))
      setTensorInfo(cast<OpResult>(mapping.lookup(returned)), info);
    result.replaceAllUsesWith(withType(mapping.lookup(returned), result.getType(), call, builder));
  }
  if (outer != call) {
    const Value token = chainInPlaceOf(outer, copies);
    if (!token)
      return std::nullopt;
    outer->getResults().back().replaceAllUsesWith(token);
  }
  outer->erase();
  return count;
}

} // namespace

bool canInline(Operation *call, func::FuncOp callee) {
  const auto isAlike = [](Type a, Type b) {
    return a == b || (isa<TensorType>(a) && isa<TensorType>(b));
  };
  return callee.getBody().hasOneBlock() && isa<func::ReturnOp>(callee.front().back()) &&
         llvm::equal(call->getOperandTypes(), callee.getArgumentTypes(), isAlike) &&
         llvm::equal(call->getResultTypes(), callee.getResultTypes(), isAlike);
}

absl::Status inlineCalls(ModuleOp module, function_ref<bool(Operation *)> select) {
  const CallGraph graph(module);
  DenseSet<Operation *> finished;
  llvm::SetVector<func::FuncOp> inlined;
  size_t inlinedOps = 0;
  for (func::FuncOp function : llvm::reverse(graph.callersFirst())) {
    std::vector<Operation *> calls;
    function.getBody().walk([&](Operation *op) {
      if (select(op))
        calls.push_back(op);
    });
    for (Operation *call : calls) {
      const auto callees = graph.calleesOf(call);
      if (callees.size() != 1 || !canInline(call, callees[0].second))
        return invalidOp(call, "{0} cannot be inlined: it needs one block of its own type to call");
      const func::FuncOp callee = callees[0].second;
      if (!finished.contains(callee))
        return invalidOp(call, "{0} cannot be inlined: it is recursive");
      const Location location = call->getLoc();
      const std::optional<size_t> made = replaceByBody(call, callee);
      if (!made)
        return at(location, invalid("a call that orders other ops has none in its body"));
      inlinedOps += *made;
      if (inlinedOps > mostInlinedOps)
        return absl::ResourceExhaustedError(
            text("inlining calls makes over {0} ops, which is the limit", mostInlinedOps));
      inlined.insert(callee);
    }
    finished.insert(function);
  }
  if (inlined.empty())
    return absl::OkStatus();

  // A function may be named by another's attributes, as its gradient is.
  DenseSet<StringAttr> named;
  for (Operation &op : *module.getBody())
    op.getAttrDictionary().walk([&](FlatSymbolRefAttr symbol) { named.insert(symbol.getAttr()); });
  const CallGraph after(module);
  for (func::FuncOp function : inlined)
    if (function != after.functions().front() && !isExported(function) && after.isEntry(function) &&
        !named.contains(function.getSymNameAttr()))
      function.erase();
  return absl::OkStatus();
}

} // namespace tac
