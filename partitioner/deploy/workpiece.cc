#include "partitioner/deploy/workpiece.h"

#include "dialect/op_semantics.h"
#include "partitioner/problem/caveats.h"
#include "partitioner/rewrites/apply.h"
#include "support/text.h"

#include <mlir/IR/IRMapping.h>

#include <set>

using namespace mlir;

namespace tac {

Workpiece::Workpiece(ModuleOp module, const Placement &placement, bool isLastUse)
    : placement(placement), module(module), pieces(placement.pieces()) {
  IRMapping mapping;
  if (!isLastUse) {
    clone = cast<ModuleOp>(module->clone(mapping));
    this->module = *clone;
    for (Piece &piece : pieces)
      for (Operation *&op : piece.ops)
        op = mapping.lookup(op);
  }
  const bool isRewritten = !placement.plan().rewrites().empty();
  if (isRewritten)
    applyForms(pieces);
  if (!isRewritten && isLastUse)
    return;
  InputShapes shapes;
  for (const auto &[input, shape] : placement.inputShapes())
    shapes[mapping.lookupOrDefault(input)] = shape;
  ownFacts = std::make_unique<ModelFacts>(this->module, std::move(shapes));
}

WrittenProblem Workpiece::asWritten() const {
  WrittenProblem written{.sites = findSites(facts(), placement.tripCount())};
  written.problem = extractProblem(facts(), written.sites, placement.targets());
  DenseMap<Operation *, const Piece *> pieceOf;
  for (const Piece &piece : pieces)
    for (Operation *op : piece.ops)
      pieceOf[op] = &piece;
  for (const Site &site : written.sites) {
    search::Schedule &schedule = written.schedules.emplace_back();
    const Piece *current = nullptr;
    for (const auto [index, op] : llvm::enumerate(site.ops)) {
      if (const Piece *piece = pieceOf.lookup(op); std::exchange(current, piece) != piece) {
        const auto &devices = written.problem.devices;
        const auto device = std::ranges::find(devices, piece->device, &search::Device::name);
        schedule.push_back({static_cast<int>(device - devices.begin())});
      }
      schedule.back().ops.push_back(static_cast<int>(index));
    }
  }
  return written;
}

v1::DelegateAdvice Workpiece::delegateAdvice() const {
  v1::DelegateAdvice advice;
  if (placement.plan().rewrites().empty()) {
    advice = placement.delegateAdvice();
  } else {
    const WrittenProblem written = asWritten();
    advice = adviseDelegate(written.problem, written.schedules, placement.targets());
  }
  std::set<std::string> missing;
  for (const Piece &piece : pieces)
    if (piece.device == placement.plan().host())
      for (Operation *op : piece.ops)
        if (const std::optional<std::string> code = missingStockKernel(payloadOf(op)))
          missing.insert(printable(*code));
  advice.mutable_missing_kernels()->Add(missing.begin(), missing.end());
  advice.set_follows_plan(advice.follows_plan() && missing.empty());
  return advice;
}

} // namespace tac
