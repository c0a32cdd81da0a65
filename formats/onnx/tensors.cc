#include "formats/onnx/tensors.h"

#include "dialect/element_type.h"
#include "dialect/onnx/ir.h"
#include "formats/onnx/schema.h"
#include "support/text.h"

#include <llvm/Support/Endian.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::onnx {
namespace {

namespace tensor = field::tensor;

bool holdsVarints(uint64_t number) {
  return number == tensor::Int32Data || number == tensor::Int64Data || number == tensor::Uint64Data;
}

/// The one field that holds all of the data, if it has a form that a dense attribute can give back.
std::optional<WireField> dataOf(StringRef message, RankedTensorType type) {
  const ElementType element = ElementType::of(type);
  SmallVector<WireField, 2> found;
  forEachField(message, [&](const WireField &field) {
    if (found.size() < 2 &&
        (holdsVarints(field.number) || field.number == tensor::RawData ||
         field.number == tensor::FloatData || field.number == tensor::DoubleData))
      found.push_back(field);
  });
  if (found.size() != 1 || !found[0].isDelimited || element.kind == ElementType::Kind::Other ||
      element.kind == ElementType::Kind::String)
    return std::nullopt;
  const bool isDecodable = element.bits >= 8 && element.kind != ElementType::Kind::Complex &&
                           elementCount(type) * element.bits / 8 <= ConstantReader::largestDense &&
                           found[0].data.size() <= 10 * ConstantReader::largestDense;
  return holdsVarints(found[0].number) && !isDecodable ? std::nullopt : std::optional(found[0]);
}

absl::StatusOr<Attribute> readData(const WireField &data, RankedTensorType type,
                                   ConstantReader &constants) {
  StringRef bytes = data.data;
  std::string decoded;
  if (holdsVarints(data.number)) {
    for (const int64_t value : allIntegersIn(data.whole, data.number)) {
      std::array<char, sizeof(value)> word{};
      llvm::support::endian::write64le(word.data(), value);
      decoded.append(word.data(), ElementType::of(type).bits / 8);
    }
    bytes = decoded;
  }
  if (const double needed = storedSize(elementCount(type), type.getElementType());
      needed != static_cast<double>(bytes.size()))
    return invalid("its shape and type need {0:F0} bytes, but it has {1}", needed, bytes.size());
  return constants.elements(type, bytes);
}

absl::StatusOr<RankedTensorType> typeOf(ArrayRef<int64_t> shape, StringRef message,
                                        MLIRContext *context) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    return invalid("it has a negative dimension");
  const Type element = elementTypeFor(integerIn(message, tensor::DataType).value_or(0), context);
  return RankedTensorType::get(shape, element ? element : unknownElement(context));
}

SmallVector<int64_t> integersOf(StringRef bytes, ElementType element) {
  SmallVector<int64_t> integers;
  const size_t width = std::clamp(element.bits / 8, 1, 8);
  for (; bytes.size() >= width; bytes = bytes.drop_front(width)) {
    std::array<char, sizeof(int64_t)> word{};
    llvm::copy(bytes.take_front(width), word.begin());
    const uint64_t bits = llvm::support::endian::read64le(word.data());
    integers.push_back(element.kind == ElementType::Kind::Signed
                           ? llvm::SignExtend64(bits, 8 * width)
                           : static_cast<int64_t>(bits));
  }
  return integers;
}

absl::StatusOr<StringRef> wholeBytesOf(Attribute value, llvm::BumpPtrAllocator &arena) {
  constexpr uint64_t largestSplat = 1 << 26;
  TAC_ASSIGN_OR_RETURN(const ConstantBytes bytes, bytesOfConstant(value, arena));
  if (bytes.size == bytes.pattern.size())
    return bytes.pattern;
  if (bytes.size > largestSplat)
    return absl::ResourceExhaustedError("a splat is over the limit of 64 MiB");
  std::string whole;
  while (whole.size() < bytes.size)
    whole += bytes.pattern;
  return StringRef(whole).copy(arena);
}

} // namespace

absl::StatusOr<ConstantTensor> readTensor(StringRef message, bool isNamedElsewhere,
                                          ConstantReader &constants) {
  TAC_ASSIGN_OR_RETURN(const RankedTensorType type, typeOf(allIntegersIn(message, tensor::Dims),
                                                           message, constants.getContext()));
  ConstantTensor read{.type = type};
  const std::optional<WireField> data = dataOf(message, type);
  if (!data)
    return read;
  TAC_ASSIGN_OR_RETURN(read.value, readData(*data, type, constants));
  if (data->number != tensor::RawData)
    read.described.append(info::dataField,
                          Builder(type.getContext()).getI64IntegerAttr(data->number));
  const auto isInterpreted = [&](const WireField &field) {
    return llvm::is_contained<uint32_t>({tensor::Dims, tensor::DataType, data->number},
                                        field.number) ||
           (isNamedElsewhere && field.is(tensor::Name));
  };
  keepFields(message, isInterpreted, constants, read.described);
  return read;
}

absl::StatusOr<ConstantTensor> readSparseTensor(StringRef sparse, MLIRContext *context) {
  TAC_ASSIGN_OR_RETURN(const Type type, typeOf(allIntegersIn(sparse, field::sparse::Dims),
                                               bytesIn(sparse, field::sparse::Values), context));
  return ConstantTensor{.type = type};
}

absl::StatusOr<Message> writeTensor(Attribute value, DictionaryAttr described,
                                    llvm::BumpPtrAllocator &arena) {
  auto elements = dyn_cast_if_present<ElementsAttr>(value);
  const std::optional<int64_t> dataType = elements && !isa<DenseStringElementsAttr>(value)
                                              ? dataTypeFor(elements.getElementType())
                                              : std::nullopt;
  if (!dataType)
    return invalid("its value is not a tensor of a type that ONNX has");
  Message message(arena);
  for (const int64_t size : elements.getShapedType().getShape())
    message.addInteger(tensor::Dims, size);
  message.addInteger(tensor::DataType, *dataType);
  TAC_ASSIGN_OR_RETURN(const StringRef bytes, wholeBytesOf(value, arena));
  const int64_t number = integerOf(entry(described, info::dataField)).value_or(tensor::RawData);
  if (holdsVarints(number))
    message.addPackedIntegers(number, integersOf(bytes, ElementType::of(elements.getType())));
  else
    message.addBytes(number == tensor::FloatData || number == tensor::DoubleData ? number
                                                                                 : tensor::RawData,
                     bytes);
  TAC_RETURN_IF_ERROR(addKeptFields(described, message));
  return message;
}

DeclaredType readType(StringRef valueInfo, MLIRContext *context) {
  const StringRef type = bytesIn(valueInfo, field::value_info::Type);
  const std::optional<StringRef> ofTensor = findBytes(type, field::type::Tensor);
  if (findBytes(type, field::type::Sequence))
    return {UnrankedTensorType::get(sequenceElement(context))};
  if (!ofTensor)
    return {
        UnrankedTensorType::get(type.empty() ? unknownElement(context) : otherElement(context))};

  Type element =
      elementTypeFor(integerIn(*ofTensor, field::tensor_type::Element).value_or(0), context);
  element = element ? element : unknownElement(context);
  const std::optional<StringRef> shape = findBytes(*ofTensor, field::tensor_type::Shape);
  if (!shape)
    return {UnrankedTensorType::get(element)};
  DeclaredType declared;
  SmallVector<int64_t> sizes;
  for (const StringRef dimension : allBytesIn(*shape, field::shape::Dimension)) {
    const int64_t size = integerIn(dimension, field::dimension::Size).value_or(-1);
    sizes.push_back(size < 0 ? ShapedType::kDynamic : size);
    declared.dimensionNames.push_back(bytesIn(dimension, field::dimension::Name));
  }
  declared.type = RankedTensorType::get(sizes, element);
  return declared;
}

Message writeValueInfo(StringRef name, Type type, llvm::BumpPtrAllocator &arena) {
  Message ofTensor(arena);
  ofTensor.addInteger(field::tensor_type::Element,
                      dataTypeFor(getElementTypeOrSelf(type)).value_or(0));
  if (auto ranked = dyn_cast<RankedTensorType>(type)) {
    Message shape(arena);
    for (const auto [axis, size] : llvm::enumerate(ranked.getShape())) {
      Message dimension(arena);
      if (ShapedType::isDynamic(size))
        dimension.addBytes(field::dimension::Name,
                           StringRef(text("{0}_dim_{1}", name, axis)).copy(arena));
      else
        dimension.addInteger(field::dimension::Size, size);
      shape.addMessage(field::shape::Dimension, std::move(dimension));
    }
    ofTensor.addMessage(field::tensor_type::Shape, std::move(shape));
  }
  Message whole(arena);
  whole.addMessage(field::type::Tensor, std::move(ofTensor));
  Message valueInfo(arena);
  valueInfo.addBytes(field::value_info::Name, name);
  valueInfo.addMessage(field::value_info::Type, std::move(whole));
  return valueInfo;
}

} // namespace tac::onnx
