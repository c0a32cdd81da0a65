#include "partitioner/deploy/composites.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "dialect/transforms/inlining.h"
#include "partitioner/deploy/boundaries.h"
#include "partitioner/problem/bare_ops.h"

using namespace mlir;

namespace tac {
namespace {

constexpr StringRef compositeOp = "stablehlo.composite";
constexpr StringRef npuCall = "odml.npu_call";
constexpr StringRef cpuCall = "odml.cpu_call";

bool isForPlugin(const Workpiece &work, const Piece &piece) {
  return llvm::any_of(work.placement.targets(), [&](const Target &target) {
    return target.device.npu_plugin() && target.device.name() == piece.device;
  });
}

/// The runs of each piece that lie between its bare ops.
std::vector<Piece> wrappableRuns(const Workpiece &work) {
  const DenseSet<Operation *> bare = findBareOps(work.facts(), findSites(work.facts(), 1));
  std::vector<Piece> runs;
  for (const Piece &piece : work.pieces) {
    bool isOpen = false;
    for (Operation *op : piece.ops) {
      const bool wasOpen = std::exchange(isOpen, !bare.contains(op));
      if (isOpen && !wasOpen)
        runs.push_back({.device = piece.device, .inferenceType = piece.inferenceType});
      if (isOpen)
        runs.back().ops.push_back(op);
    }
  }
  numberPieces(work.module, runs);
  return runs;
}

} // namespace

void wrapInComposites(const Workpiece &work) {
  const std::vector<Piece> runs = wrappableRuns(work);
  std::vector<Outlined> outlined = outline(work.module, work.facts(), runs);
  describeBoundaries(outlined);
  for (auto [run, own] : llvm::zip(runs, outlined)) {
    OpBuilder builder(own.call);
    OperationState state(own.call.getLoc(), compositeOp, own.call.getOperands(),
                         own.call.getResultTypes());
    state.addAttribute("name", builder.getStringAttr(isForPlugin(work, run) ? npuCall : cpuCall));
    state.addAttribute("decomposition", own.call.getCalleeAttr());
    state.addAttribute("composite_attributes", builder.getDictionaryAttr({}));
    state.addAttribute(attr::resultInfos, own.call->getDiscardableAttr(attr::resultInfos));
    own.call->replaceAllUsesWith(builder.create(state));
    own.call.erase();
  }
}

std::optional<std::string> noNpuWarning(const Workpiece &work) {
  if (llvm::any_of(work.pieces, [&](const Piece &piece) { return isForPlugin(work, piece); }))
    return std::nullopt;
  const bool hasPlugin = llvm::any_of(
      work.placement.targets(), [](const Target &target) { return target.device.npu_plugin(); });
  return text("nothing goes to an NPU, because {0}: the composites give a compiler plugin nothing "
              "to compile",
              hasPlugin ? "the plan puts no op on it" : "no device in use has an NPU plugin");
}

absl::Status unwrapComposites(ModuleOp module) {
  return inlineCalls(module, [](Operation *op) {
    return op->getName().getStringRef() == compositeOp &&
           llvm::is_contained({npuCall, cpuCall}, stringOf(op->getAttr("name")));
  });
}

} // namespace tac
