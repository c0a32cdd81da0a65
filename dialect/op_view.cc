#include "dialect/op_view.h"

#include "dialect/attributes.h"
#include "dialect/tfl_dialect.h"

using namespace mlir;

namespace tac {
namespace {

const TensorFacts &elementOrAbsent(ArrayRef<const TensorFacts *> tensors, size_t index) {
  static const TensorFacts absent{.absent = true, .constant = true};
  return index < tensors.size() ? *tensors[index] : absent;
}

} // namespace

std::optional<int64_t> normalAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank)
    return std::nullopt;
  return axis < 0 ? axis + rank : axis;
}

int64_t TensorFacts::dimension(int64_t axis) const {
  const std::optional<int64_t> index = normalAxis(axis, rank());
  return index ? shape[*index] : 1;
}

double TensorFacts::elements() const {
  // Far above any real tensor, and low enough that costs stay finite.
  constexpr double most = 1e18;
  double count = absent ? 0 : 1;
  for (const int64_t size : shape)
    count = std::min(most, count * static_cast<double>(size));
  return count;
}

void OpView::setKind(OpKind kind) {
  info = &infoOf(kind);
  type = info->type();
}

const TensorFacts &OpView::input(size_t index) const { return elementOrAbsent(inputs, index); }

const TensorFacts &OpView::output(size_t index) const { return elementOrAbsent(outputs, index); }

SmallVector<const TensorFacts *> OpView::tensors() const {
  SmallVector<const TensorFacts *> present;
  for (const ArrayRef<const TensorFacts *> list : {ArrayRef(inputs), ArrayRef(outputs)})
    llvm::copy_if(list, std::back_inserter(present), [](auto *tensor) { return !tensor->absent; });
  return present;
}

Attribute OpView::attribute(StringRef name) const {
  const Attribute own = entry(partAttributes, name);
  return own ? own : op->getAttr(name);
}

int64_t OpView::integer(StringRef name, int64_t fallback) const {
  return integerOf(attribute(name)).value_or(fallback);
}

StringRef OpView::word(StringRef name) const {
  const Attribute attribute = this->attribute(name);
  if (auto mode = dyn_cast_if_present<tfl::MirrorPadModeAttr>(attribute))
    return stringifyEnum(mode.getValue());
  if (auto kernel = dyn_cast_if_present<tfl::LstmKernelAttr>(attribute))
    return stringifyEnum(kernel.getValue());
  return stringOf(attribute);
}

} // namespace tac
