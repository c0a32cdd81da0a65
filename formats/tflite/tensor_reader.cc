#include "formats/tflite/tensor_reader.h"

#include "dialect/element_type.h"
#include "formats/tflite/table_attrs.h"
#include "support/text.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>

using namespace mlir;

namespace tac::tflite {
namespace {

/// Null where `quant.uniform` cannot hold the parameters exactly, as with a scale of 0.
Type uniformType(const wire::QuantizationParameters &parameters, Type storage, bool isWeight) {
  const ElementType element = ElementType::of(storage);
  const auto scales = llvm::to_vector_of<double>(copyOf(parameters.scale()));
  const SmallVector<int64_t> zeroPoints = copyOf(parameters.zero_point());
  const auto isUsable = [](double scale) { return scale > 0 && std::isfinite(scale); };
  if (!element.isInteger() || element.bits > 32 || scales.empty() ||
      scales.size() != zeroPoints.size() || !llvm::all_of(scales, isUsable) ||
      parameters.quantized_dimension() < 0)
    return nullptr;

  const bool isSigned = element.kind == ElementType::Kind::Signed;
  const unsigned flags = isSigned ? quant::QuantizationFlags::Signed : 0;
  // TensorFlow marks 8-bit signed weights as narrow-range.
  const int64_t lowest = quant::QuantizedType::getDefaultMinimumForInteger(isSigned, element.bits) +
                         (isWeight && element.name == "i8" ? 1 : 0);
  const int64_t highest = quant::QuantizedType::getDefaultMaximumForInteger(isSigned, element.bits);
  Builder builder(storage.getContext());
  const Type integer = builder.getIntegerType(element.bits);
  if (scales.size() == 1)
    return quant::UniformQuantizedType::get(flags, integer, builder.getF32Type(), scales[0],
                                            zeroPoints[0], lowest, highest);
  return quant::UniformQuantizedPerAxisType::get(flags, integer, builder.getF32Type(), scales,
                                                 zeroPoints, parameters.quantized_dimension(),
                                                 lowest, highest);
}

SmallVector<int32_t> sparseIndices(wire::SparseIndexVector kind, const void *table) {
  if (table && kind == wire::SparseIndexVector::Int32Vector)
    return copyOf(static_cast<const wire::Int32Vector *>(table)->values());
  if (table && kind == wire::SparseIndexVector::Uint16Vector)
    return llvm::to_vector_of<int32_t>(
        copyOf(static_cast<const wire::Uint16Vector *>(table)->values()));
  if (table && kind == wire::SparseIndexVector::Uint8Vector)
    return llvm::to_vector_of<int32_t>(
        copyOf(static_cast<const wire::Uint8Vector *>(table)->values()));
  return {};
}

} // namespace

RankedTensorType dataTypeOf(const TensorSpec &tensor) {
  auto type = cast<TensorType>(tensor.type);
  Type element = type.getElementType();
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    element = quantized.getStorageType();
  SmallVector<int64_t> shape(type.hasRank() ? type.getShape() : ArrayRef<int64_t>());
  if (auto stored = entry(tensor.info, tensor_field::shape))
    shape = llvm::map_to_vector(stored.asArrayRef(),
                                [](int32_t size) { return std::max<int64_t>(size, 0); });
  return RankedTensorType::get(shape, element);
}

TensorReader::TensorReader(const VerifiedFile &file, const wire::SubGraph &subgraph,
                           ConstantReader &constants, MLIRContext *context)
    : file(file), subgraph(subgraph), constants(constants), builder(context),
      wasRead(flatbuffers::VectorLength(subgraph.tensors())), isInput(wasRead.size()),
      indexKey(builder.getStringAttr(tensor_field::index.key)),
      nameKey(builder.getStringAttr(tensor_field::name.key)) {
  for (const int32_t input : view(subgraph.inputs()))
    isInput.set(input);
}

std::vector<int32_t> TensorReader::unread() const {
  std::vector<int32_t> indices;
  for (int index = wasRead.find_first_unset(); index >= 0; index = wasRead.find_next_unset(index))
    indices.push_back(index);
  return indices;
}

absl::StatusOr<TensorSpec> TensorReader::read(int32_t index) {
  wasRead.set(index);
  const wire::Tensor &tensor = *subgraph.tensors()->Get(index);
  absl::StatusOr<TensorSpec> spec = read(tensor, index);
  if (!spec.ok())
    return at(text("tensor {0} {1}", index, quote(view(tensor.name()))), spec.status());
  return spec;
}

absl::StatusOr<TensorSpec> TensorReader::read(const wire::Tensor &tensor, int32_t index) {
  const Type storage = elementTypeFor(tensor.type(), builder.getContext());
  if (!storage)
    return invalid("tensor type {0} is newer than this tool's schema",
                   static_cast<int>(tensor.type()));
  const StringRef data = tensor.buffer() == 0 ? "" : file.bufferData(tensor.buffer());
  const bool hasData = !data.empty() || tensor.external_buffer() != 0;

  NamedAttrList info;
  info.append(indexKey, builder.getI32IntegerAttr(index));
  if (tensor.name())
    info.append(nameKey, builder.getStringAttr(view(tensor.name())));
  if (tensor.external_buffer() != 0)
    info.append(tensor_field::externalBuffer, builder.getI64IntegerAttr(tensor.external_buffer()));
  if (tensor.variant_tensors()) {
    const reflection::Field &field =
        *tableNamed("Tensor")->fields()->LookupByKey("variant_tensors");
    info.append(tensor_field::variantTensors, readField(builder, asTable(&tensor), field));
  }

  TensorSpec spec{.isVariable = tensor.is_variable()};
  TAC_ASSIGN_OR_RETURN(const Type element, readQuantization(tensor, storage, hasData, info));
  spec.type = readShape(tensor, element, hasData || isInput[index], info);
  if (tensor.sparsity()) {
    TAC_ASSIGN_OR_RETURN(spec.sparsity, readSparsity(*tensor.sparsity(), info));
  }
  spec.info = info.getDictionary(builder.getContext());
  if (!data.empty()) {
    TAC_ASSIGN_OR_RETURN(spec.value, readData(tensor, spec, data));
  }
  return spec;
}

absl::StatusOr<Attribute> TensorReader::readData(const wire::Tensor &tensor, const TensorSpec &spec,
                                                 StringRef data) {
  if (llvm::any_of(view(tensor.shape()), [](int32_t size) { return size < 0; }))
    return invalid("has data, but a negative dimension");
  RankedTensorType type = dataTypeOf(spec);
  if (spec.sparsity) {
    const std::optional<int64_t> count = storedValueCount(spec.sparsity);
    if (!count)
      return invalid("its sparse segments and indices do not agree");
    type = type.clone({*count});
  }
  return constants.elements(type, data);
}

Type TensorReader::readShape(const wire::Tensor &tensor, Type element, bool isScalarIfEmpty,
                             NamedAttrList &info) {
  const ArrayRef<int32_t> shape = view(tensor.shape());
  const ArrayRef<int32_t> signature = view(tensor.shape_signature());
  const bool signatureIsUsual =
      llvm::is_contained(signature, -1) &&
      llvm::equal(signature, shape, [](int32_t a, int32_t b) { return a == -1 || a == b; });
  const ArrayRef<int32_t> declared = signatureIsUsual ? signature : shape;
  const auto dimensions = llvm::map_to_vector(
      declared, [](int32_t size) { return size < 0 ? ShapedType::kDynamic : int64_t{size}; });

  const bool isDynamic = ShapedType::isDynamicShape(dimensions);
  if (isDynamic)
    info.append(tensor_field::shape, builder.getDenseI32ArrayAttr(shape));
  if (!signatureIsUsual && (isDynamic || !signature.empty()))
    info.append(tensor_field::shapeSignature, builder.getDenseI32ArrayAttr(signature));
  if (shape.empty() && !tensor.has_rank() && !isScalarIfEmpty)
    return UnrankedTensorType::get(element);
  if (!tensor.has_rank())
    info.append(tensor_field::hasRank, builder.getBoolAttr(false));
  return RankedTensorType::get(dimensions, element);
}

absl::StatusOr<Type> TensorReader::readQuantization(const wire::Tensor &tensor, Type storage,
                                                    bool hasData, NamedAttrList &info) {
  static const reflection::Object &object = *tableNamed("QuantizationParameters");
  const wire::QuantizationParameters *parameters = tensor.quantization();
  if (!parameters)
    return storage;
  const Type uniform = uniformType(*parameters, storage, hasData);

  NamedAttrList rest;
  for (const reflection::Field *field : *object.fields()) {
    if (!isSet(asTable(parameters), *field))
      continue;
    const StringRef name = view(field->name());
    const bool isInType =
        uniform && (name == "scale" || name == "zero_point" ||
                    (name == "quantized_dimension" && parameters->scale()->size() > 1));
    if (!isInType)
      rest.append(name, readField(builder, asTable(parameters), *field));
  }
  TAC_ASSIGN_OR_RETURN(const Attribute details, readDetails(*parameters));
  if (details)
    rest.append(quantization_field::details, details);
  if (!rest.empty())
    info.append(tensor_field::quantization, rest.getDictionary(builder.getContext()));
  return uniform ? uniform : storage;
}

absl::StatusOr<Attribute>
TensorReader::readDetails(const wire::QuantizationParameters &quantization) {
  static const reflection::Field &field =
      *tableNamed("QuantizationParameters")->fields()->LookupByKey("details");
  const reflection::Object *object =
      unionMember(field, static_cast<uint8_t>(quantization.details_type()));
  if (!object || !quantization.details())
    return Attribute();

  NamedAttrList details(readTable(builder, asTable(quantization.details()), *object));
  details.set("kind", builder.getStringAttr(nameOf(*object)));
  for (const StringRef name : tensorFieldsOfDetails) {
    if (!object->fields()->LookupByKey(name.str().c_str()))
      continue;
    const int64_t index = integerOf(details.get(name)).value_or(0);
    if (index < 0)
      continue;
    if (std::cmp_greater_equal(index, wasRead.size()))
      return invalid("{0} refers to tensor {1}, but there are {2}", name, index, wasRead.size());
    // A tensor of scales is kept in its weights' attributes, so that it goes with each clone of
    // them.
    const wire::Tensor &table = *subgraph.tensors()->Get(index);
    if (!(table.quantization() && table.quantization()->details())) {
      TAC_ASSIGN_OR_RETURN(const TensorSpec spec, read(static_cast<int32_t>(index)));
      details.set(name, spec.detached());
    } else {
      details.set(name, builder.getI32IntegerAttr(static_cast<int32_t>(index)));
    }
  }
  return details.getDictionary(builder.getContext());
}

absl::StatusOr<tfl::SparsityAttr>
TensorReader::readSparsity(const wire::SparsityParameters &sparsity, NamedAttrList &info) {
  SmallVector<tfl::DimensionMetadataAttr> dimensions;
  SmallVector<int32_t> vectorKinds;
  for (const wire::DimensionMetadata *dimension : tablesOf(sparsity.dim_metadata())) {
    const auto format = tfl::symbolizeDimensionFormat(static_cast<uint32_t>(dimension->format()));
    if (!format)
      return invalid("sparse format {0} is newer than this tool's schema",
                     static_cast<int>(dimension->format()));
    dimensions.push_back(tfl::DimensionMetadataAttr::get(
        builder.getContext(), *format, dimension->dense_size(),
        sparseIndices(dimension->array_segments_type(), dimension->array_segments()),
        sparseIndices(dimension->array_indices_type(), dimension->array_indices())));
    vectorKinds.push_back(static_cast<int32_t>(dimension->array_segments_type()));
    vectorKinds.push_back(static_cast<int32_t>(dimension->array_indices_type()));
  }
  if (dimensions.empty())
    return invalid("is sparse, but describes no dimension");
  info.append(tensor_field::sparseVectorKinds, builder.getDenseI32ArrayAttr(vectorKinds));
  return tfl::SparsityAttr::get(builder.getContext(), view(sparsity.traversal_order()),
                                view(sparsity.block_map()), dimensions);
}

} // namespace tac::tflite
