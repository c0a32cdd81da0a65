#include "dialect/foreign/decomposer.h"

#include "dialect/attributes.h"
#include "dialect/value_inference.h"

#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac::foreign {
Decomposer::Decomposer(const DecompositionRow &declared, const OpView &op,
                       const ModuleContext &context)
    : declared(declared), op(op), context(context),
      result{.kind = declared.isOnlySimilar ? Decomposition::Kind::Similar
                                            : Decomposition::Kind::Equivalent} {
  if (declared.alternative != OpKind::Unknown)
    result.alternative = declared.alternative;
}

OpView &Decomposer::addPart(OpKind kind, ArrayRef<const TensorFacts *> inputs) {
  OpView &part = result.parts.emplace_back(OpView{.op = op.op});
  part.setKind(kind);
  part.inputs.assign(inputs);
  part.outputs = op.outputs;
  part.partAttributes = DictionaryAttr::get(op.op->getContext());
  return part;
}

void Decomposer::set(StringRef name, int64_t value) {
  DictionaryAttr &attributes = result.parts.back().partAttributes;
  attributes = withEntry(attributes, name, Builder(op.op).getI64IntegerAttr(value));
}

void Decomposer::set(StringRef name, StringRef value) {
  DictionaryAttr &attributes = result.parts.back().partAttributes;
  attributes = withEntry(attributes, name, Builder(op.op).getStringAttr(value));
}

const TensorFacts *Decomposer::reshaped(const TensorFacts &tensor, Shape shape) {
  TensorFacts &copy = result.tensors.emplace_front(tensor);
  copy.shape = std::move(shape);
  return &copy;
}

const TensorFacts *Decomposer::constant(Shape values, const std::optional<Shape> &shape) {
  return &result.tensors.emplace_front(
      TensorFacts{.value = op.output().value,
                  .shape = shape.value_or(Shape{std::ssize(values)}),
                  .contents = std::move(values),
                  .element = ElementType::of(Builder(op.op).getI32Type()),
                  .constant = true});
}

const TensorFacts *Decomposer::asShapeOperand(const TensorFacts &operand) {
  Shape values = valuesOf(operand);
  const bool isKnown = operand.constant || !values.empty();
  result.hasRunTimeShape |= !isKnown;
  return isKnown && !operand.absent && operand.element.isInteger() && !op.outputs.empty()
             ? constant(std::move(values), operand.shape)
             : &operand;
}

std::optional<int64_t> Decomposer::declaredSize(int64_t axis, int64_t rank) const {
  Value value = op.output().value;
  for (int step = 0; step < 2; ++step) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (type && type.getRank() == rank && !type.isDynamicDim(axis))
      return type.getDimSize(axis);
    const DecompositionRow *user = value.use_empty() ? nullptr : declarationOf(*value.user_begin());
    if (!user || (user->rule != elementwise && user->rule != perChannel))
      break;
    value = value.user_begin()->getResult(0);
  }
  return std::nullopt;
}

} // namespace tac::foreign
