#include "partitioner/passes/annotate.h"

#include "cost_models/work.h"
#include "dialect/attributes.h"
#include "dialect/diagnostics.h"
#include "dialect/inference_type.h"
#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac {
namespace {

absl::Status addPieces(Block &block, const ModelFacts &facts, std::vector<Piece> &pieces) {
  bool isOpen = false;
  for (Operation &op : bodyOps(block)) {
    if (facts.isConstant(&op))
      continue;
    Operation *payload = payloadOf(&op);
    const StringRef device = stringOf(payload->getDiscardableAttr(attr::device));
    const StringRef type = stringOf(payload->getDiscardableAttr(attr::inferenceType));
    if (device.empty() || op.hasAttr(attr::interfaceName)) {
      isOpen = false;
      continue;
    }
    if (type.empty())
      return invalidOp(payload, "{0} has {1} but no {2}", attr::device, attr::inferenceType);

    auto mark = dyn_cast_if_present<DictionaryAttr>(op.removeDiscardableAttr(attr::partitionStart));
    if (auto cost = entry<FloatAttr>(mark, "cost"))
      pieces.push_back({.device = device.str(),
                        .inferenceType = stringOf(mark.get("inference_type")),
                        .costUs = cost.getValueAsDouble()});
    else if (!isOpen || pieces.back().device != device ||
             (!pieces.back().costUs && pieces.back().inferenceType != type))
      pieces.push_back({.device = device.str(), .inferenceType = type});
    pieces.back().ops.push_back(&op);
    isOpen = true;
  }
  return absl::OkStatus();
}

} // namespace

void setPlacement(Operation *op, StringRef device, StringRef inferenceType) {
  MLIRContext *context = op->getContext();
  NamedAttrList attributes(op->getRawDictionaryAttrs());
  attributes.set(attr::device, StringAttr::get(context, device));
  attributes.set(attr::inferenceType, StringAttr::get(context, inferenceType));
  op->setDiscardableAttrs(attributes.getDictionary(context));
}

void annotate(const ModelFacts &facts, ArrayRef<Piece> pieces) {
  for (const Piece &piece : pieces)
    for (Operation *op : piece.ops)
      setPlacement(payloadOf(op), piece.device,
                   piece.isUniform ? piece.inferenceType : nameOf(inferenceTypeOf(facts.view(op))));
}

void markPieces(ArrayRef<Piece> pieces) {
  for (const Piece &piece : pieces) {
    Builder builder(piece.ops.front()->getContext());
    piece.ops.front()->setDiscardableAttr(
        attr::partitionStart,
        builder.getDictionaryAttr(
            {{"cost", builder.getF32FloatAttr(static_cast<float>(piece.costUs.value_or(0)))},
             {"inference_type", builder.getStringAttr(piece.inferenceType)}}));
  }
}

absl::StatusOr<std::vector<Piece>> annotatedPieces(ModuleOp module, const ModelFacts &facts) {
  std::vector<Piece> pieces;
  absl::Status status;
  for (func::FuncOp function : facts.calls().functions())
    if (!function->hasAttr(attr::interfaceName))
      function.walk<WalkOrder::PreOrder>([&](Block *block) {
        if (block->getParentOp() == function || isControlFlow(block->getParentOp()))
          status.Update(addPieces(*block, facts, pieces));
      });
  TAC_RETURN_IF_ERROR(status);
  numberPieces(module, pieces);
  return pieces;
}

} // namespace tac
