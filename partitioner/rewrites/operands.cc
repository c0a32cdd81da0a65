#include "partitioner/rewrites/operands.h"

#include "dialect/constant_data.h"
#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"

#include <llvm/Support/Endian.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {

ArrayRef<int64_t> shapeOf(Value value) {
  return cast<RankedTensorType>(value.getType()).getShape();
}

RankedTensorType withShape(Value value, ArrayRef<int64_t> shape) {
  return RankedTensorType::get(shape, getElementTypeOrSelf(value));
}

int64_t rankOf(Value value) { return static_cast<int64_t>(shapeOf(value).size()); }

bool isStatic(Value value) { return !ShapedType::isDynamicShape(shapeOf(value)); }

bool isFloat32(Value value) { return getElementTypeOrSelf(value).isF32(); }

ElementsAttr literalData(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !isLiteral(op) || op->hasAttr("s_param") || op->hasAttr(attr::isVariable) ||
      entry(tensorInfo(value), tensor_field::isVariable))
    return nullptr;
  auto type = dyn_cast<RankedTensorType>(value.getType());
  auto data = dyn_cast_if_present<ElementsAttr>(op->getAttr("value"));
  const bool isWhole = type && data && data.getShapedType().getShape() == type.getShape();
  return isWhole && isa<DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(data) ? data : nullptr;
}

bool hasHiddenScales(Value value) {
  auto quantization = entry(tensorInfo(value), tensor_field::quantization);
  return entry(quantization, quantization_field::scale) ||
         entry(quantization, quantization_field::details);
}

bool isStoredConstant(Value value) {
  Operation *op = value.getDefiningOp();
  for (const OpKind unpacking : {OpKind::Dequantize, OpKind::Densify})
    if (op && isOp(op, unpacking))
      op = op->getOperand(0).getDefiningOp();
  return op && isLiteral(op);
}

std::optional<Shape> literalIntegers(Value value) {
  constexpr int64_t longest = 4096;
  auto data = dyn_cast_if_present<DenseIntElementsAttr>(literalData(value));
  if (!data || data.getNumElements() > longest || !getElementTypeOrSelf(value).isInteger())
    return std::nullopt;
  Shape values;
  for (const APInt &element : data) {
    if (!element.isSignedIntN(32))
      return std::nullopt;
    values.push_back(element.getSExtValue());
  }
  return values;
}

std::optional<std::vector<double>> literalNumbers(Value value) {
  constexpr int64_t longest = 1 << 20;
  const ElementsAttr data = literalData(value);
  if (!data || data.getNumElements() > longest)
    return std::nullopt;
  const ElementType element = ElementType::of(data.getType());
  llvm::BumpPtrAllocator arena;
  const absl::StatusOr<ConstantBytes> payload = bytesOfConstant(data, arena);
  if (!payload.ok() || !llvm::is_contained<StringRef>({"f32", "i32", "i64"}, element.name))
    return std::nullopt;

  std::vector<double> values(data.getNumElements());
  for (auto [index, number] : llvm::enumerate(values)) {
    using llvm::support::endian::read;
    constexpr auto little = llvm::endianness::little;
    const char *bytes =
        payload->pattern.data() + (index * element.bits / 8 % payload->pattern.size());
    if (element.isFloat())
      number = read<float, little>(bytes);
    else
      number = element.bits == 32 ? read<int32_t, little>(bytes)
                                  : static_cast<double>(read<int64_t, little>(bytes));
  }
  return values;
}

} // namespace tac
