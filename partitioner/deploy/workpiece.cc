#include "partitioner/deploy/workpiece.h"

#include "partitioner/rewrites/apply.h"

#include <mlir/IR/IRMapping.h>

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
  if (placement.plan().rewrites().empty())
    return placement.delegateAdvice();
  const WrittenProblem written = asWritten();
  return adviseDelegate(written.problem, written.schedules, placement.targets());
}

} // namespace tac
