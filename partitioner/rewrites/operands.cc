#include "partitioner/rewrites/operands.h"

#include "dialect/constant_data.h"
#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

/// The reader marks all 8-bit constants as narrow-range. Files do not store that, so it must not
/// make two types differ.
Type withFullRange(Type element) {
  auto type = dyn_cast<quant::UniformQuantizedType>(element);
  if (!type)
    return element;
  const unsigned bits = type.getStorageTypeIntegralWidth();
  return quant::UniformQuantizedType::get(
      type.getFlags(), type.getStorageType(), type.getExpressedType(), type.getScale(),
      type.getZeroPoint(), quant::QuantizedType::getDefaultMinimumForInteger(type.isSigned(), bits),
      quant::QuantizedType::getDefaultMaximumForInteger(type.isSigned(), bits));
}

SmallVector<Span, 4> uncheckedSpans(Operation *op) {
  const ArrayRef<int64_t> extents = shapeOf(op->getOperand(0));
  SmallVector<Span, 4> spans;
  if (isOp(op, OpKind::Slice)) {
    const Shape begin = literalIntegers(op->getOperand(1)).value_or(Shape());
    for (const auto [first, length] : llvm::zip(begin, shapeOf(op->getResult(0))))
      spans.push_back({first, 1, length, false});
  } else if (isOp(op, OpKind::StridedSlice)) {
    const auto tensors = llvm::map_to_vector(op->getOperands(), [](Value operand) {
      return TensorFacts{.value = operand,
                         .shape = Shape(shapeOf(operand)),
                         .constant = literalData(operand) != nullptr};
    });
    OpView view{.op = op};
    llvm::append_range(view.inputs, llvm::make_pointer_range(tensors));
    spans = spansOf(view).value_or(spans);
  } else if (const auto axes = literalAxes(op->getOperand(1), std::ssize(extents))) {
    for (const auto [axis, extent] : llvm::enumerate(extents))
      spans.push_back(llvm::is_contained(*axes, static_cast<int64_t>(axis))
                          ? Span{extent - 1, -1, extent, false}
                          : Span{0, 1, extent, false});
  }
  return spans;
}

} // namespace

ArrayRef<int64_t> shapeOf(Value value) {
  return cast<RankedTensorType>(value.getType()).getShape();
}

RankedTensorType withShape(Value value, ArrayRef<int64_t> shape) {
  return RankedTensorType::get(shape, getElementTypeOrSelf(value));
}

int64_t rankOf(Value value) { return static_cast<int64_t>(shapeOf(value).size()); }

bool isStatic(Value value) { return !ShapedType::isDynamicShape(shapeOf(value)); }

bool isFloat32(Value value) { return getElementTypeOrSelf(value).isF32(); }

bool isQuantized(Value value) { return isa<quant::QuantizedType>(getElementTypeOrSelf(value)); }

bool isNarrow(Value value) {
  return isQuantized(value) &&
         llvm::is_contained<StringRef>({"i8", "u8", "i16"}, ElementType::of(value.getType()).name);
}

int64_t elementCount(Value value) { return ShapedType::getNumElements(shapeOf(value)); }

bool isAllStatic(Operation *op) {
  const auto hasStaticShape = [](Value value) {
    return isAbsent(value) || (isa<RankedTensorType>(value.getType()) && isStatic(value));
  };
  return llvm::all_of(op->getOperands(), hasStaticShape) &&
         llvm::all_of(op->getResults(), hasStaticShape);
}

bool isAllFloat(Operation *op) {
  return isFloat32(op->getResult(0)) && llvm::all_of(op->getOperands(), [](Value operand) {
           return isAbsent(operand) || isFloat32(operand);
         });
}

Shape padded(ArrayRef<int64_t> values, int64_t filler, int64_t length) {
  Shape result(std::max<int64_t>(0, length - std::ssize(values)), filler);
  llvm::append_range(result, values);
  return result;
}

Shape permuted(ArrayRef<int64_t> values, ArrayRef<int64_t> permutation) {
  return llvm::map_to_vector<4>(permutation, [&](int64_t source) { return values[source]; });
}

Shape inversePermutation(ArrayRef<int64_t> permutation) {
  Shape inverse(permutation.size());
  for (const auto [axis, source] : llvm::enumerate(permutation))
    inverse[source] = static_cast<int64_t>(axis);
  return inverse;
}

bool broadcastsTo(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  return from.size() <= to.size() &&
         llvm::equal(from, to.take_back(from.size()),
                     [](int64_t size, int64_t wanted) { return size == 1 || size == wanted; });
}

int64_t integerAttribute(Operation *op, StringRef name) {
  return integerOf(op->getAttr(name)).value_or(0);
}

StringRef activationOf(Operation *op) {
  const StringRef name = stringOf(op->getAttr(activationAttribute));
  return name.empty() ? "NONE" : name;
}

std::optional<OpKind> activationOpFor(StringRef activation) {
  return llvm::StringSwitch<std::optional<OpKind>>(activation)
      .Case("NONE", OpKind::Unknown)
      .Case("RELU", OpKind::Relu)
      .Case("RELU6", OpKind::Relu6)
      .Case("RELU_N1_TO_1", OpKind::ReluN1To1)
      .Default(std::nullopt);
}

bool isReduction(OpKind kind) {
  return llvm::is_contained(
      {OpKind::Mean, OpKind::ReduceMax, OpKind::ReduceMin, OpKind::ReduceProd, OpKind::Sum}, kind);
}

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

double literalBytes(Value value) {
  const ElementsAttr data = literalData(value);
  return data && !data.isSplat()
             ? storedSize(elementCount(data.getShapedType()), data.getElementType())
             : 0;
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

bool areCopyable(ValueRange values, Value like) {
  const auto elementOf = [](Value value) { return withFullRange(getElementTypeOrSelf(value)); };
  return llvm::is_contained<StringRef>({"f32", "i8", "u8", "i16", "i32", "i64", "bool"},
                                       ElementType::of(like.getType()).name) &&
         llvm::all_of(values, [&](Value value) { return elementOf(value) == elementOf(like); });
}

bool isConstantScalar(Value value) { return rankOf(value) == 0 && isStoredConstant(value); }

bool broadcastsLikeNumpy(Operation *op) {
  const ArrayRef<int64_t> shape = shapeOf(op->getResult(0));
  if (isOp(op, OpKind::Select) && rankOf(op->getOperand(0)) == 1 && shape.size() > 1)
    return false;
  return llvm::all_of(op->getOperands(),
                      [&](Value operand) { return broadcastsTo(shapeOf(operand), shape); });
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

std::optional<Shape> literalAxes(Value value, int64_t rank) {
  std::optional<Shape> axes = literalIntegers(value);
  for (int64_t &axis : axes ? MutableArrayRef(*axes) : MutableArrayRef<int64_t>())
    axis = normalAxis(axis, rank).value_or(-1);
  return axes && !llvm::is_contained(*axes, -1) ? axes : std::nullopt;
}

std::optional<Shape> literalPermutation(Value value, int64_t rank) {
  const std::optional<Shape> axes = literalAxes(value, rank);
  return axes && std::ranges::is_permutation(*axes, llvm::to_vector(llvm::seq(rank)))
             ? axes
             : std::nullopt;
}

std::optional<SmallVector<Span, 4>> literalSpans(Operation *op) {
  if (!isAllStatic(op) || !llvm::all_of(op->getOperands().drop_front(), literalData))
    return std::nullopt;
  const ArrayRef<int64_t> extents = shapeOf(op->getOperand(0));
  SmallVector<Span, 4> spans = uncheckedSpans(op);
  const auto isWithin = [](const Span &span, int64_t extent) {
    const auto [low, high] =
        std::minmax({span.first, span.first + ((span.length - 1) * span.stride)});
    return span.length > 0 && low >= 0 && high < extent;
  };
  if (!llvm::equal(spans, extents, isWithin) ||
      ShapedType::getNumElements(llvm::map_to_vector(spans, std::mem_fn(&Span::length))) !=
          elementCount(op->getResult(0)))
    return std::nullopt;
  return spans;
}

} // namespace tac
