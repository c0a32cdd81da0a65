#include "partitioner/rewrites/array.h"

#include "dialect/constant_data.h"
#include "partitioner/rewrites/operands.h"

#include <mlir/IR/TypeUtilities.h>

#include <cmath>

using namespace mlir;

namespace tac {
namespace {

constexpr double largestExactInteger = 0x1p53;

/// Reads and writes the elements of one type, in a file's layout.
struct Codec {
  double (*read)(const char *bytes, size_t index) = nullptr;
  /// False if the type cannot hold the value.
  bool (*write)(char *bytes, size_t index, double value) = nullptr;
};

template <typename Stored>
constexpr Codec codecOf = {[](const char *bytes, size_t index) {
                             Stored number;
                             std::memcpy(&number, bytes + (index * sizeof(Stored)), sizeof(Stored));
                             return static_cast<double>(number);
                           },
                           [](char *bytes, size_t index, double value) {
                             if constexpr (std::is_integral_v<Stored>)
                               if (!(std::abs(value) < largestExactInteger) ||
                                   !std::in_range<Stored>(static_cast<int64_t>(value)))
                                 return false;
                             const auto number = static_cast<Stored>(value);
                             std::memcpy(bytes + (index * sizeof(Stored)), &number, sizeof(Stored));
                             return true;
                           }};

double readInt4(const char *bytes, size_t index) {
  return llvm::SignExtend32<4>(static_cast<uint8_t>(bytes[index / 2]) >> (index % 2 * 4));
}

Codec codecFor(Type type) {
  return llvm::StringSwitch<Codec>(ElementType::of(type).name)
      .Case("f32", codecOf<float>)
      .Case("f16", codecOf<_Float16>)
      .Case("i8", codecOf<int8_t>)
      .Cases({"u8", "bool"}, codecOf<uint8_t>)
      .Case("i16", codecOf<int16_t>)
      .Case("i32", codecOf<int32_t>)
      .Case("i64", codecOf<int64_t>)
      .Case("i4", {readInt4})
      .Default({});
}

/// The numbers that a literal stores, which for a splat are fewer than its elements.
class StoredNumbers {
public:
  explicit StoredNumbers(Value literal) : codec(codecFor(literal.getType())) {
    const ElementsAttr data = literalData(literal);
    const unsigned bits = ElementType::of(literal.getType()).bits;
    if (!data || !codec.read || ElementType::of(data.getType()).bits != bits)
      return;
    if (const absl::StatusOr<ConstantBytes> payload = bytesOfConstant(data, arena); payload.ok()) {
      bytes = payload->pattern.begin();
      count = std::min<size_t>(payload->pattern.size() * 8 / bits, data.getNumElements());
    }
  }

  /// 0 if the literal cannot be read.
  size_t size() const { return count; }
  double operator[](size_t index) const { return codec.read(bytes, index); }

private:
  llvm::BumpPtrAllocator arena;
  Codec codec;
  const char *bytes = nullptr;
  size_t count = 0;
};

Shape stridesOf(ArrayRef<int64_t> shape) {
  Shape strides(shape.size(), 1);
  for (int64_t axis = std::ssize(shape) - 2; axis >= 0; --axis)
    strides[axis] = strides[axis + 1] * shape[axis + 1];
  return strides;
}

Array viewOf(const Array &source, ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
             int64_t position = 0) {
  Array view = Array::filled(shape, 0);
  Shape index(shape.size(), 0);
  for (double &value : view.values) {
    value = source.values[position];
    for (int64_t axis = view.rank() - 1; axis >= 0; --axis) {
      position += strides[axis];
      if (++index[axis] < shape[axis])
        break;
      position -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return view;
}

Value behindDequantize(Value constant) {
  Operation *op = constant.getDefiningOp();
  return op && isOp(op, OpKind::Dequantize) ? op->getOperand(0) : constant;
}

} // namespace

Array Array::filled(ArrayRef<int64_t> shape, double value) {
  return {Shape(shape), std::vector(ShapedType::getNumElements(shape), value)};
}

std::optional<Array> Array::combined(const Array &a, const Array &b,
                                     function_ref<double(double, double)> combine) {
  const Shape shape = broadcastShape(a.shape, b.shape);
  if (!broadcastsTo(a.shape, shape) || !broadcastsTo(b.shape, shape) ||
      ShapedType::getNumElements(shape) > mostElements)
    return std::nullopt;
  Array result = a.broadcast(shape);
  const Array others = b.broadcast(shape);
  for (auto [value, other] : llvm::zip(result.values, others.values))
    value = combine(value, other);
  return result;
}

Array Array::concatenated(ArrayRef<Array> parts, int64_t axis) {
  Array result{parts.front().shape, {}};
  result.shape[axis] = 0;
  for (const Array &part : parts)
    result.shape[axis] += part.shape[axis];
  const int64_t rows = ShapedType::getNumElements(ArrayRef(result.shape).take_front(axis));
  for (int64_t row = 0; row < rows; ++row)
    for (const Array &part : parts) {
      const size_t width = part.values.size() / rows;
      llvm::append_range(result.values, ArrayRef(part.values).slice(row * width, width));
    }
  return result;
}

bool Array::isAll(double value) const {
  return std::cmp_equal(llvm::count(values, value), values.size());
}

Array Array::transposed(ArrayRef<int64_t> permutation) const {
  return viewOf(*this, permuted(shape, permutation), permuted(stridesOf(shape), permutation));
}

Array Array::broadcast(ArrayRef<int64_t> sizes) const {
  const Shape own = padded(shape, 1, std::ssize(sizes));
  Shape strides = stridesOf(own);
  for (auto [stride, size] : llvm::zip(strides, own))
    stride = size == 1 ? 0 : stride;
  return viewOf(*this, sizes, strides);
}

Array Array::sliced(ArrayRef<Span> spans) const {
  Shape sizes;
  Shape strides = stridesOf(shape);
  int64_t first = 0;
  for (auto [span, stride] : llvm::zip(spans, strides)) {
    sizes.push_back(span.length);
    first += span.first * stride;
    stride *= span.stride;
  }
  return viewOf(*this, sizes, strides, first);
}

Array Array::gathered(int64_t axis, ArrayRef<int64_t> indices) const {
  Array result{shape, {}};
  result.shape[axis] = std::ssize(indices);
  const int64_t width = stridesOf(shape)[axis];
  for (int64_t row = 0; row < std::ssize(values); row += width * shape[axis])
    for (const int64_t index : indices)
      llvm::append_range(result.values, ArrayRef(values).slice(row + (index * width), width));
  return result;
}

Array Array::mapped(function_ref<double(double)> map) const {
  Array result = *this;
  llvm::transform(values, result.values.begin(), map);
  return result;
}

bool holdsNumbers(Type type) { return codecFor(type).write != nullptr; }

std::optional<Array> storedArray(Value literal) {
  const StoredNumbers numbers(literal);
  if (numbers.size() == 0 ||
      elementCount(cast<ShapedType>(literal.getType())) > Array::mostElements)
    return std::nullopt;
  Array array = Array::filled(shapeOf(literal), numbers[0]);
  if (numbers.size() == array.values.size())
    for (auto [index, value] : llvm::enumerate(array.values))
      value = numbers[index];
  const auto isInexact = [](double value) { return std::abs(value) >= largestExactInteger; };
  if (getElementTypeOrSelf(literal).isInteger(64) && llvm::any_of(array.values, isInexact))
    return std::nullopt;
  return array;
}

std::optional<Array> realArray(Value constant) {
  const Value literal = behindDequantize(constant);
  std::optional<Array> stored = hasHiddenScales(literal) ? std::nullopt : storedArray(literal);
  const Type element = getElementTypeOrSelf(literal);
  if (!stored || !isa<quant::QuantizedType>(element))
    return stored;
  if (auto uniform = dyn_cast<quant::UniformQuantizedType>(element))
    return stored->mapped([&](double value) {
      return uniform.getScale() * (value - static_cast<double>(uniform.getZeroPoint()));
    });
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(element);
  const int64_t axis = perAxis ? perAxis.getQuantizedDimension() : stored->rank();
  if (axis >= stored->rank() || stored->shape[axis] != std::ssize(perAxis.getScales()))
    return std::nullopt;
  const int64_t stride = stridesOf(stored->shape)[axis];
  for (auto [index, value] : llvm::enumerate(stored->values)) {
    const size_t channel = index / stride % stored->shape[axis];
    value = perAxis.getScales()[channel] *
            (value - static_cast<double>(perAxis.getZeroPoints()[channel]));
  }
  return stored;
}

std::optional<double> uniformValue(Value constant) {
  const Value literal = behindDequantize(constant);
  const StoredNumbers numbers(literal);
  if (numbers.size() == 0 || hasHiddenScales(literal))
    return std::nullopt;
  const double first = numbers[0];
  for (size_t index = 1; index < numbers.size(); ++index)
    if (numbers[index] != first)
      return std::nullopt;
  if (auto uniform = dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(literal)))
    return uniform.getScale() * (first - static_cast<double>(uniform.getZeroPoint()));
  return isQuantized(literal) ? std::nullopt : std::optional(first);
}

RankedTensorType storedTypeOf(RankedTensorType type) {
  auto quantized = dyn_cast<quant::QuantizedType>(type.getElementType());
  return quantized ? type.clone(quantized.getStorageType()) : type;
}

ElementsAttr encode(const Array &array, RankedTensorType type) {
  if (!holdsNumbers(type) || !type.hasStaticShape() ||
      type.getNumElements() != std::ssize(array.values))
    return nullptr;
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(type, ArrayRef(llvm::to_vector_of<bool>(array.values)));
  const Codec codec = codecFor(type);
  std::vector<char> bytes(array.values.size() * ElementType::of(type).bits / 8);
  for (const auto [index, value] : llvm::enumerate(array.values))
    if (!codec.write(bytes.data(), index, value))
      return nullptr;
  return DenseElementsAttr::getFromRawBuffer(storedTypeOf(type), bytes);
}

} // namespace tac
