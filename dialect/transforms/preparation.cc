#include "dialect/transforms/preparation.h"

#include "dialect/attributes.h"
#include "dialect/call_graph.h"
#include "dialect/foreign/dialects.h"
#include "dialect/onnx/ir.h"
#include "dialect/onnx/qdq_groups.h"
#include "dialect/op_semantics.h"
#include "dialect/transforms/inlining.h"
#include "dialect/transforms/islands.h"

using namespace mlir;

namespace tac {
namespace {

/// Nested calls can double a module, and deepen it, at each level.
constexpr size_t mostCopiedOps = 500'000;
constexpr size_t deepestRegion = 64;

struct Extent {
  size_t ops = 0;
  size_t depth = 0;
};

/// The call or function has an attribute that says where or how it runs, which inlining would lose.
bool asksToStay(Operation *op) {
  const auto isSet = [&](StringRef name) {
    const Attribute value = op->getAttr(name);
    return value && integerOf(value) != 0 && !(isa<StringAttr>(value) && stringOf(value).empty());
  };
  return llvm::any_of(std::array{"_XlaMustCompile", "_noinline", "_tpu_replicate",
                                 "_xla_compile_device_type", "device", "mhlo.frontend_attributes",
                                 "no_inline", "tf._noinline"},
                      isSet);
}

/// The call must stay: it is the one op of a control node, or all that a loop's region does.
bool isStructural(Operation *call) {
  Operation *parent = call->getParentOp();
  return payloadOf(parent) == call ||
         (isOp(parent, OpKind::While) && forwardingCall(*call->getBlock()));
}

size_t depthIn(Operation *function, Operation *op) {
  size_t depth = 0;
  while ((op = op->getParentOp()) != function)
    ++depth;
  return depth;
}

DenseSet<Operation *> callsToInline(ModuleOp module, ArrayRef<StringRef> keptFunctions) {
  const CallGraph graph(module);
  DenseSet<Operation *> calls;
  if (graph.functions().size() == 1)
    return calls;
  // Of each finished function, once its own calls are inlined.
  DenseMap<Operation *, Extent> extents;
  size_t copied = 0;
  for (func::FuncOp function : llvm::reverse(graph.callersFirst())) {
    Extent extent;
    function.getBody().walk([&](Operation *op) {
      Extent own{1, depthIn(function, op)};
      const auto callees =
          infoOf(op).isCall ? graph.calleesOf(op) : decltype(graph.calleesOf(op))();
      func::FuncOp callee = callees.size() == 1 ? callees[0].second : nullptr;
      if (const auto body = extents.find(callee);
          body != extents.end() && callee.isPrivate() && canInline(op, callee) &&
          !isStructural(op) && !asksToStay(op) && !asksToStay(callee) &&
          !llvm::is_contained(keptFunctions, callee.getName()) &&
          copied + body->second.ops <= mostCopiedOps &&
          own.depth + body->second.depth <= deepestRegion) {
        unwrapGraph(callee);
        calls.insert(op);
        own = {body->second.ops, own.depth + body->second.depth};
        copied += own.ops;
      }
      extent = {extent.ops + own.ops, std::max(extent.depth, own.depth)};
    });
    extents[function] = extent;
  }
  return calls;
}

} // namespace

absl::Status prepareForPlacement(ModuleOp module, ArrayRef<StringRef> keptFunctions) {
  TAC_RETURN_IF_ERROR(foreign::checkRegions(module));
  mergeIslands(module);
  if (onnx::isOnnxModel(module))
    onnx::groupQuantizedOps(module);
  const DenseSet<Operation *> calls = callsToInline(module, keptFunctions);
  if (calls.empty())
    return absl::OkStatus();
  return inlineCalls(module, [&](Operation *op) { return calls.contains(op); });
}

} // namespace tac
