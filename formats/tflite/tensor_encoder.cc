#include "formats/tflite/tensor_encoder.h"

#include "dialect/diagnostics.h"
#include "formats/tflite/table_attrs.h"
#include "support/text.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Support/DebugStringHelper.h>

using namespace mlir;

namespace tac::tflite {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;
using flatbuffers::uoffset_t;

template <typename T>
Offset<flatbuffers::Vector<T>> vectorOf(FlatBufferBuilder &builder, ArrayRef<T> values) {
  return builder.CreateVector(values.data(), values.size());
}

template <typename T>
Offset<flatbuffers::Vector<T>> vectorIfAny(FlatBufferBuilder &builder, ArrayRef<T> values) {
  return values.empty() ? Offset<flatbuffers::Vector<T>>() : vectorOf(builder, values);
}

template <typename T>
ArrayRef<T> arrayIn(DictionaryAttr dictionary, StringRef key) {
  auto array = entry<detail::DenseArrayAttrImpl<T>>(dictionary, key);
  return array ? array.asArrayRef() : ArrayRef<T>();
}

std::pair<wire::SparseIndexVector, Offset<void>>
writeSparseIndices(FlatBufferBuilder &builder, ArrayRef<int32_t> values, int32_t storedKind) {
  using enum wire::SparseIndexVector;
  const auto kind = static_cast<wire::SparseIndexVector>(storedKind);
  const auto allFit = [&](unsigned bits) {
    return llvm::all_of(values, [&](int32_t value) { return llvm::isUIntN(bits, value); });
  };
  if (values.empty() && kind == NONE)
    return {NONE, 0};
  if (kind == Uint8Vector && allFit(8))
    return {kind, wire::CreateUint8Vector(
                      builder, vectorOf<uint8_t>(builder, llvm::to_vector_of<uint8_t>(values)))
                      .Union()};
  if (kind == Uint16Vector && allFit(16))
    return {kind, wire::CreateUint16Vector(
                      builder, vectorOf<uint16_t>(builder, llvm::to_vector_of<uint16_t>(values)))
                      .Union()};
  return {Int32Vector, wire::CreateInt32Vector(builder, vectorOf(builder, values)).Union()};
}

Offset<wire::SparsityParameters> writeSparsity(FlatBufferBuilder &builder, const TensorSpec &spec) {
  if (!spec.sparsity)
    return 0;
  SmallVector<int32_t> kinds(arrayIn<int32_t>(spec.info, tensor_field::sparseVectorKinds));
  kinds.resize(2 * spec.sparsity.getDimMetadata().size());
  std::vector<Offset<wire::DimensionMetadata>> dimensions;
  for (const auto [axis, dimension] : llvm::enumerate(spec.sparsity.getDimMetadata())) {
    const auto segments = writeSparseIndices(builder, dimension.getSegments(), kinds[2 * axis]);
    const auto indices = writeSparseIndices(builder, dimension.getIndices(), kinds[(2 * axis) + 1]);
    dimensions.push_back(wire::CreateDimensionMetadata(
        builder, static_cast<wire::DimensionType>(dimension.getFormat()), dimension.getDenseSize(),
        segments.first, segments.second, indices.first, indices.second));
  }
  const auto order = vectorOf(builder, spec.sparsity.getTraversalOrder());
  const auto blocks = vectorOf(builder, spec.sparsity.getBlockMap());
  return wire::CreateSparsityParameters(builder, order, blocks, builder.CreateVector(dimensions));
}

struct Dimensions {
  SmallVector<int32_t> shape;
  /// Empty unless some dimension is dynamic.
  SmallVector<int32_t> signature;
};

absl::StatusOr<Dimensions> dimensionsOf(TensorType type) {
  Dimensions result;
  for (const int64_t size : type.hasRank() ? type.getShape() : ArrayRef<int64_t>()) {
    if (size > INT32_MAX)
      return invalid("a dimension of {0} is over the format's limit", size);
    const bool isDynamic = ShapedType::isDynamic(size);
    result.shape.push_back(isDynamic ? 1 : static_cast<int32_t>(size));
    result.signature.push_back(isDynamic ? -1 : static_cast<int32_t>(size));
  }
  if (result.signature == result.shape)
    result.signature.clear();
  return result;
}

absl::StatusOr<Dimensions> dimensionsOf(const TensorSpec &spec) {
  auto type = cast<TensorType>(spec.type);
  TAC_ASSIGN_OR_RETURN(Dimensions result, dimensionsOf(type));
  if (auto data = dyn_cast_if_present<ElementsAttr>(spec.value);
      data && !type.hasStaticShape() && !spec.sparsity && isa<TensorType>(data.getType())) {
    TAC_ASSIGN_OR_RETURN(const Dimensions ofData, dimensionsOf(cast<TensorType>(data.getType())));
    result.shape = ofData.shape;
  }
  const ArrayRef<int32_t> stored = arrayIn<int32_t>(spec.info, tensor_field::shape);
  if (stored.size() == result.signature.size())
    for (const auto [size, declared, storedSize] :
         llvm::zip(result.shape, result.signature, stored))
      size = declared == -1 ? storedSize : size;
  if (entry(spec.info, tensor_field::shapeSignature))
    result.signature =
        SmallVector<int32_t>(arrayIn<int32_t>(spec.info, tensor_field::shapeSignature));
  return result;
}

/// From the tensor's info, or from the type within a `!tf_type.variant<...>`.
absl::StatusOr<uoffset_t> writeVariantTypes(FlatBufferBuilder &builder, const TensorSpec &spec) {
  if (const Attribute stored = entry(spec.info, tensor_field::variantTensors))
    return writeTables(builder, *tableNamed("VariantSubType"), stored);
  auto opaque = dyn_cast<OpaqueType>(getElementTypeOrSelf(spec.type));
  StringRef inner = opaque ? opaque.getTypeData() : "";
  if (!inner.consume_front("variant<") || !inner.consume_back(">"))
    return 0;
  const ErrorCapture errors(spec.type.getContext());
  auto type = dyn_cast_if_present<TensorType>(parseType(inner, spec.type.getContext()));
  const auto element = type ? tensorTypeFor(type.getElementType()) : std::nullopt;
  if (!element)
    return invalid("a .tflite file cannot hold a variant of {0}", quote(inner));
  TAC_ASSIGN_OR_RETURN(const Dimensions dimensions, dimensionsOf(type));
  const auto shape = vectorOf<int32_t>(
      builder, dimensions.signature.empty() ? dimensions.shape : dimensions.signature);
  const auto table = wire::CreateVariantSubType(builder, shape, *element, type.hasRank());
  return builder.CreateVector(&table, 1).o;
}

} // namespace

absl::StatusOr<Offset<wire::Tensor>>
TensorEncoder::write(const TensorSpec &spec, Offset<flatbuffers::String> name, uint32_t buffer) {
  auto type = cast<TensorType>(spec.type);
  const std::optional<wire::TensorType> element = tensorTypeFor(type.getElementType());
  if (!element)
    return invalid("a .tflite file cannot hold the type {0}", quote(debugString(type)));
  TAC_ASSIGN_OR_RETURN(const Dimensions dimensions, dimensionsOf(spec));
  TAC_ASSIGN_OR_RETURN(const auto quantization, writeQuantization(spec));
  TAC_ASSIGN_OR_RETURN(const uoffset_t variants, writeVariantTypes(builder, spec));
  const auto shape = vectorOf<int32_t>(builder, dimensions.shape);
  const auto signature = vectorIfAny<int32_t>(builder, dimensions.signature);
  const auto sparsity = writeSparsity(builder, spec);
  const bool hasRank = type.hasRank() && integerOf(entry(spec.info, tensor_field::hasRank)) != 0;
  return wire::CreateTensor(builder, shape, *element, buffer, name, quantization, spec.isVariable,
                            sparsity, signature, hasRank, variants,
                            integerOf(entry(spec.info, tensor_field::externalBuffer)).value_or(0));
}

absl::StatusOr<Offset<wire::QuantizationParameters>>
TensorEncoder::writeQuantization(const TensorSpec &spec) {
  auto rest = entry(spec.info, tensor_field::quantization);
  const Type element = getElementTypeOrSelf(spec.type);
  if (!rest && !isa<quant::QuantizedType>(element)) {
    // Converters give every tensor this table, and some readers rely on it.
    if (noQuantization.IsNull())
      noQuantization = wire::CreateQuantizationParameters(builder);
    return noQuantization;
  }

  SmallVector<float> scales(arrayIn<float>(rest, "scale"));
  SmallVector<int64_t> zeroPoints(arrayIn<int64_t>(rest, "zero_point"));
  int64_t axis = integerOf(entry(rest, "quantized_dimension")).value_or(0);
  if (auto uniform = dyn_cast<quant::UniformQuantizedType>(element)) {
    scales = {static_cast<float>(uniform.getScale())};
    zeroPoints = {uniform.getZeroPoint()};
  } else if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(element)) {
    scales = llvm::to_vector_of<float>(perAxis.getScales());
    zeroPoints = llvm::to_vector_of<int64_t>(perAxis.getZeroPoints());
    axis = perAxis.getQuantizedDimension();
  } else if (isa<quant::QuantizedType>(element)) {
    return invalid("a .tflite file cannot hold the type {0}", quote(debugString(element)));
  }

  TAC_ASSIGN_OR_RETURN(const auto details, writeDetails(entry(rest, quantization_field::details)));
  const auto min = vectorIfAny(builder, arrayIn<float>(rest, "min"));
  const auto max = vectorIfAny(builder, arrayIn<float>(rest, "max"));
  const auto scale = vectorIfAny<float>(builder, scales);
  const auto zeroPoint = vectorIfAny<int64_t>(builder, zeroPoints);
  return wire::CreateQuantizationParameters(builder, min, max, scale, zeroPoint, details.first,
                                            details.second, static_cast<int32_t>(axis));
}

absl::StatusOr<std::pair<wire::QuantizationDetails, uoffset_t>>
TensorEncoder::writeDetails(DictionaryAttr details) const {
  if (!details)
    return std::pair(wire::QuantizationDetails::NONE, 0U);
  const StringRef name = stringOf(details.get("kind"));
  const auto kinds = llvm::drop_begin(wire::EnumValuesQuantizationDetails());
  const auto *kind = llvm::find_if(kinds, [&](wire::QuantizationDetails candidate) {
    return name == wire::EnumNameQuantizationDetails(candidate);
  });
  if (kind == kinds.end())
    return invalid("{0} is no kind of quantization", quote(name));

  for (const StringRef field : tensorFieldsOfDetails)
    if (const std::optional<int32_t> index = indexOf(details.get(field)))
      details = withEntry(details, field, Builder(details.getContext()).getI32IntegerAttr(*index));
  TAC_ASSIGN_OR_RETURN(const uoffset_t table, writeTable(builder, *tableNamed(name), details));
  return std::pair(*kind, table);
}

} // namespace tac::tflite
