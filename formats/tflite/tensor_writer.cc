#include "formats/tflite/tensor_writer.h"

#include "dialect/context.h"
#include "dialect/element_type.h"
#include "dialect/op_semantics.h"
#include "formats/tflite/table_attrs.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Support/DebugStringHelper.h>

#include <numeric>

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

TensorSpec specOf(Value value) {
  const DictionaryAttr info = tensorInfo(value);
  TensorSpec spec{.type = value.getType(),
                  .info = info,
                  .value = entry(info, "value"),
                  .sparsity = entry<tfl::SparsityAttr>(info, "sparsity"),
                  .isVariable = entry(info, "is_variable") != nullptr};
  Operation *op = value.getDefiningOp() ? payloadOf(value.getDefiningOp()) : nullptr;
  if (!op || !isLiteral(op))
    return spec;
  spec.isVariable |= op->getDiscardableAttr(attr::isVariable) != nullptr;
  if (auto sparsity = op->getAttrOfType<tfl::SparsityAttr>("s_param")) {
    spec.sparsity = sparsity;
    spec.value = op->getAttr("compressed_data");
  } else if (const Attribute data = op->getAttr("value")) {
    spec.value = data;
  }
  return spec;
}

/// The data to store for a tensor; null if there is none.
absl::StatusOr<Attribute> dataOf(const TensorSpec &spec) {
  if (!spec.value)
    return Attribute();
  // The runtime zeroes variables. TensorFlow gives them values only to tell them apart.
  if (spec.isVariable && !entry(spec.info, "value"))
    return Attribute();
  auto elements = dyn_cast<ElementsAttr>(spec.value);
  if (!elements)
    return invalid("its value must be dense elements or a dense resource");
  if (ElementType::of(elements.getType()).bits != ElementType::of(spec.type).bits)
    return invalid("its value and its type have elements of different sizes");
  if (spec.sparsity && storedValueCount(spec.sparsity) != elements.getNumElements())
    return invalid("its sparse segments, indices and values do not agree");
  // TAC's modules hold splats whose shape is not that of their tensor.
  auto splat = dyn_cast<SplatElementsAttr>(spec.value);
  auto type = dyn_cast<RankedTensorType>(spec.type);
  if (splat && type && type.hasStaticShape() && !spec.sparsity &&
      splat.getType().getShape() != type.getShape())
    return splat.resizeSplat(type.clone(splat.getElementType()));
  return spec.value;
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
  SmallVector<int32_t> kinds(arrayIn<int32_t>(spec.info, "sparse_vector_kinds"));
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
  const ArrayRef<int32_t> stored = arrayIn<int32_t>(spec.info, "shape");
  if (stored.size() == result.signature.size())
    for (const auto [size, declared, storedSize] :
         llvm::zip(result.shape, result.signature, stored))
      size = declared == -1 ? storedSize : size;
  if (entry(spec.info, "shape_signature"))
    result.signature = SmallVector<int32_t>(arrayIn<int32_t>(spec.info, "shape_signature"));
  return result;
}

/// From the tensor's info, or from the type within a `!tf_type.variant<...>`.
absl::StatusOr<uoffset_t> writeVariantTypes(FlatBufferBuilder &builder, const TensorSpec &spec) {
  if (const Attribute stored = entry(spec.info, "variant_tensors"))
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

absl::StatusOr<uint32_t> BufferTable::add(Attribute value) {
  if (!value)
    return 0;
  if (const auto found = byAttribute.find(value); found != byAttribute.end())
    return found->second;
  TAC_ASSIGN_OR_RETURN(const Payload payload, payloadFor(value, copies));
  if (payload.size == 0)
    return 0;
  // Tensors of different types can share one resource.
  const auto [found, isNew] =
      byAddress.try_emplace({payload.pattern.data(), payload.size}, buffers.size());
  if (isNew)
    buffers.push_back(payload);
  return byAttribute[value] = found->second;
}

uint32_t BufferTable::addMetadata(StringRef bytes) {
  buffers.push_back(Payload::of(bytes.copy(copies)));
  return buffers.size() - 1;
}

size_t TensorTable::append(const TensorSpec &spec, Value value) {
  const int64_t storedIndex = integerOf(entry(spec.info, "index")).value_or(INT64_MAX);
  entries.push_back({spec, value, storedIndex});
  if (spec.info)
    entryWithInfo.try_emplace({spec.info, spec.type}, entries.size() - 1);
  auto details = entry<DictionaryAttr>(entry<DictionaryAttr>(spec.info, "quantization"), "details");
  for (const StringRef field : tensorFieldsOfDetails)
    if (auto table = entry<DictionaryAttr>(details, field))
      pendingDetached.push_back(table);
  return entries.size() - 1;
}

void TensorTable::add(Value value) {
  if (entryOf.contains(value))
    return;
  const TensorSpec spec = specOf(value);
  Operation *op = value.getDefiningOp();
  const auto twin = op && isLiteral(op) && spec.info ? entryWithInfo.find({spec.info, spec.type})
                                                     : entryWithInfo.end();
  const bool isClone =
      twin != entryWithInfo.end() && entries[twin->second].spec.value == spec.value;
  const size_t index = isClone ? twin->second : append(spec, value);
  entryOf[value] = index;
}

void TensorTable::markVariable(Value value) {
  TensorSpec &spec = entries[entryOf.lookup(value)].spec;
  // A file has said for itself which tensors are variables.
  spec.isVariable |= !spec.info;
}

void TensorTable::addDetached(Attribute tensor) { pendingDetached.push_back(tensor); }

void TensorTable::number() {
  while (!pendingDetached.empty()) {
    for (const Attribute tensor : std::exchange(pendingDetached, {})) {
      if (entryOfDetached.contains(tensor))
        continue;
      const TensorSpec spec = TensorSpec::fromDetached(tensor);
      const auto twin = entryWithInfo.find({spec.info, spec.type});
      const size_t index = twin == entryWithInfo.end() ? append(spec, nullptr) : twin->second;
      entryOfDetached[tensor] = index;
    }
  }
  order.resize(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return entries[i].storedIndex; });
  for (const auto [index, entry] : llvm::enumerate(order))
    entries[entry].index = static_cast<int32_t>(index);
}

int32_t TensorTable::indexOfDetached(Attribute tensor) const {
  return entries[entryOfDetached.lookup(tensor)].index;
}

std::optional<int32_t> TensorTable::indexOfStored(int64_t storedIndex, bool wantLast) const {
  const auto found = std::ranges::equal_range(order, storedIndex, {},
                                              [&](size_t i) { return entries[i].storedIndex; });
  if (found.empty())
    return std::nullopt;
  return entries[wantLast ? found.back() : found.front()].index;
}

std::string TensorTable::nameFor(const Entry &entry, UniqueNames &names) const {
  if (!entry.value)
    return names.claim("intermediate");
  if (const StringRef given = givenNames.lookup(entry.value); !given.empty())
    return given.str();
  Operation *op = entry.value.getDefiningOp();
  if (const StringRef name = tensorName(entry.value); !name.empty())
    return names.claim(name);
  return names.claim(op ? payloadOf(op)->getName().getStringRef() : "input");
}

absl::StatusOr<std::vector<Offset<wire::Tensor>>> TensorTable::write(FlatBufferBuilder &builder,
                                                                     BufferTable &buffers) {
  UniqueNames names;
  if (llvm::any_of(entries, [](const Entry &entry) { return !entry.spec.info; }))
    for (const Entry &taken : entries)
      names.claim(taken.spec.info ? stringOf(taken.spec.info.get("name"))
                                  : givenNames.lookup(taken.value));

  std::vector<Offset<wire::Tensor>> tables;
  for (const size_t index : order) {
    const Entry &tensor = entries[index];
    const auto writeOne = [&]() -> absl::Status {
      if (!isa_and_present<TensorType>(tensor.spec.type))
        return invalid("a .tflite file holds only tensors");
      Offset<flatbuffers::String> name;
      if (!tensor.spec.info)
        name = builder.CreateString(nameFor(tensor, names));
      else if (auto stored = entry<StringAttr>(tensor.spec.info, "name"))
        name = builder.CreateString(stored.data(), stored.size());
      TAC_ASSIGN_OR_RETURN(const Attribute data, dataOf(tensor.spec));
      TAC_ASSIGN_OR_RETURN(const uint32_t buffer, buffers.add(data));
      TAC_ASSIGN_OR_RETURN(tables.emplace_back(), write(builder, tensor.spec, name, buffer));
      return absl::OkStatus();
    };
    if (const absl::Status status = writeOne(); !status.ok()) {
      const std::string place = tensor.value ? describe(tensor.value.getLoc()) : "";
      return at(place.empty() ? text("tensor {0}", tensor.index) : place, status);
    }
  }
  return tables;
}

absl::StatusOr<Offset<wire::Tensor>> TensorTable::write(FlatBufferBuilder &builder,
                                                        const TensorSpec &spec,
                                                        Offset<flatbuffers::String> name,
                                                        uint32_t buffer) {
  auto type = cast<TensorType>(spec.type);
  const std::optional<wire::TensorType> element = tensorTypeFor(type.getElementType());
  if (!element)
    return invalid("a .tflite file cannot hold the type {0}", quote(debugString(type)));
  TAC_ASSIGN_OR_RETURN(const Dimensions dimensions, dimensionsOf(spec));
  TAC_ASSIGN_OR_RETURN(const auto quantization, writeQuantization(builder, spec));
  TAC_ASSIGN_OR_RETURN(const uoffset_t variants, writeVariantTypes(builder, spec));
  const auto shape = vectorOf<int32_t>(builder, dimensions.shape);
  const auto signature = vectorIfAny<int32_t>(builder, dimensions.signature);
  const auto sparsity = writeSparsity(builder, spec);
  const bool hasRank = type.hasRank() && integerOf(entry(spec.info, "has_rank")) != 0;
  return wire::CreateTensor(builder, shape, *element, buffer, name, quantization, spec.isVariable,
                            sparsity, signature, hasRank, variants,
                            integerOf(entry(spec.info, "external_buffer")).value_or(0));
}

absl::StatusOr<Offset<wire::QuantizationParameters>>
TensorTable::writeQuantization(FlatBufferBuilder &builder, const TensorSpec &spec) {
  auto rest = entry<DictionaryAttr>(spec.info, "quantization");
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

  TAC_ASSIGN_OR_RETURN(const auto details,
                       writeDetails(builder, entry<DictionaryAttr>(rest, "details")));
  const auto min = vectorIfAny(builder, arrayIn<float>(rest, "min"));
  const auto max = vectorIfAny(builder, arrayIn<float>(rest, "max"));
  const auto scale = vectorIfAny<float>(builder, scales);
  const auto zeroPoint = vectorIfAny<int64_t>(builder, zeroPoints);
  return wire::CreateQuantizationParameters(builder, min, max, scale, zeroPoint, details.first,
                                            details.second, static_cast<int32_t>(axis));
}

absl::StatusOr<std::pair<wire::QuantizationDetails, uoffset_t>>
TensorTable::writeDetails(FlatBufferBuilder &builder, DictionaryAttr details) const {
  if (!details)
    return std::pair(wire::QuantizationDetails::NONE, 0U);
  const StringRef name = stringOf(details.get("kind"));
  const auto kinds = llvm::drop_begin(wire::EnumValuesQuantizationDetails());
  const auto *kind = llvm::find_if(kinds, [&](wire::QuantizationDetails candidate) {
    return name == wire::EnumNameQuantizationDetails(candidate);
  });
  if (kind == kinds.end())
    return invalid("{0} is no kind of quantization", quote(name));

  for (const StringRef field : tensorFieldsOfDetails) {
    const Attribute reference = details.get(field);
    std::optional<int32_t> index;
    if (isa_and_present<DictionaryAttr>(reference))
      index = indexOfDetached(reference);
    else if (const auto stored = integerOf(reference); stored && *stored >= 0)
      index = indexOfStored(*stored, /*wantLast=*/false).value_or(-1);
    if (index)
      details = withEntry(details, field, Builder(details.getContext()).getI32IntegerAttr(*index));
  }
  TAC_ASSIGN_OR_RETURN(const uoffset_t table, writeTable(builder, *tableNamed(name), details));
  return std::pair(*kind, table);
}

} // namespace tac::tflite
