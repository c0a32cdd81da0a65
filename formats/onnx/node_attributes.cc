#include "formats/onnx/node_attributes.h"

#include "formats/onnx/schema.h"
#include "formats/onnx/tensors.h"

using namespace mlir;

namespace tac::onnx {
namespace {

namespace attribute = field::attribute;

Attribute readPlainValue(StringRef message, int64_t number, Builder builder) {
  switch (number) {
  case attribute::Float: {
    const SmallVector<float> values = allFloatsIn(message, attribute::Float);
    return builder.getF32FloatAttr(values.empty() ? 0 : values.back());
  }
  case attribute::Int:
    return builder.getI64IntegerAttr(integerIn(message, attribute::Int).value_or(0));
  case attribute::String:
    return builder.getStringAttr(bytesIn(message, attribute::String));
  case attribute::Floats:
    return builder.getDenseF32ArrayAttr(allFloatsIn(message, attribute::Floats));
  case attribute::Ints:
    return builder.getDenseI64ArrayAttr(allIntegersIn(message, attribute::Ints));
  case attribute::Strings:
    return builder.getStrArrayAttr(allBytesIn(message, attribute::Strings));
  default:
    return nullptr;
  }
}

/// Returns the number of the field that it used.
std::optional<uint32_t> writePlainValue(Attribute value, Message &message) {
  if (auto real = dyn_cast<FloatAttr>(value); real && real.getType().isF32()) {
    message.addFloat(attribute::Float, real.getValue().convertToFloat());
    return attribute::Float;
  }
  if (const std::optional<int64_t> integer = integerOf(value)) {
    message.addInteger(attribute::Int, *integer);
    return attribute::Int;
  }
  if (isa<StringAttr>(value)) {
    message.addBytes(attribute::String, stringOf(value));
    return attribute::String;
  }
  if (auto reals = dyn_cast<DenseF32ArrayAttr>(value)) {
    for (const float real : reals.asArrayRef())
      message.addFloat(attribute::Floats, real);
    return attribute::Floats;
  }
  if (auto integers = dyn_cast<DenseI64ArrayAttr>(value)) {
    for (const int64_t integer : integers.asArrayRef())
      message.addInteger(attribute::Ints, integer);
    return attribute::Ints;
  }
  if (!isa<ArrayAttr>(value) || !llvm::all_of(elementsOf(value), llvm::IsaPred<StringAttr>))
    return std::nullopt;
  for (const Attribute string : elementsOf(value))
    message.addBytes(attribute::Strings, stringOf(string));
  return attribute::Strings;
}

absl::StatusOr<Message> finish(Message message, StringRef name, uint32_t number,
                               DictionaryAttr described) {
  message.addBytes(attribute::Name, name);
  message.addInteger(attribute::Type, number - 1);
  TAC_RETURN_IF_ERROR(addKeptFields(described, message));
  return message;
}

} // namespace

absl::StatusOr<NodeAttribute> readAttribute(StringRef message, bool mayInterpret,
                                            ConstantReader &constants) {
  Builder builder(constants.getContext());
  NodeAttribute read;
  const int64_t type = mayInterpret ? integerIn(message, attribute::Type).value_or(0) : 0;
  const int64_t number = type > 0 && type < attribute::Strings ? type + 1 : 0;
  if (number == attribute::Graph) {
    read.graph = findBytes(message, attribute::Graph);
  } else if (number == attribute::Tensor) {
    TAC_ASSIGN_OR_RETURN(ConstantTensor tensor, readTensor(bytesIn(message, attribute::Tensor),
                                                           /*isNamedElsewhere=*/false, constants));
    read = {.value = tensor.value, .tensorType = tensor.type};
    if (!tensor.described.empty())
      read.described.append(info::tensor, tensor.described.getDictionary(builder.getContext()));
  } else {
    read.value = readPlainValue(message, number, builder);
  }
  if (const std::optional<StringRef> sparse = findBytes(message, attribute::SparseTensor)) {
    TAC_ASSIGN_OR_RETURN(const ConstantTensor tensor,
                         readSparseTensor(*sparse, builder.getContext()));
    read.tensorType = tensor.type;
  }

  const bool isOpaque = !read.value && !read.graph;
  if (isOpaque)
    read.described.append(info::isOpaque, builder.getUnitAttr());
  const auto isInterpreted = [&](const WireField &field) {
    return !isOpaque && (field.is(attribute::Name) || field.number == attribute::Type ||
                         std::cmp_equal(field.number, number));
  };
  keepFields(message, isInterpreted, constants, read.described);
  return read;
}

absl::StatusOr<Message> writeAttribute(StringRef name, Attribute value, DictionaryAttr described,
                                       llvm::BumpPtrAllocator &arena) {
  Message message(arena);
  if (const std::optional<uint32_t> number = writePlainValue(value, message))
    return finish(std::move(message), name, *number, described);
  TAC_ASSIGN_OR_RETURN(Message tensor, writeTensor(value, entry(described, info::tensor), arena));
  message.addMessage(attribute::Tensor, std::move(tensor));
  return finish(std::move(message), name, attribute::Tensor, described);
}

absl::StatusOr<Message> writeGraphAttribute(Message graph, DictionaryAttr described,
                                            llvm::BumpPtrAllocator &arena) {
  Message message(arena);
  message.addMessage(attribute::Graph, std::move(graph));
  return finish(std::move(message), stringOf(entry(described, info::name)), attribute::Graph,
                described);
}

} // namespace tac::onnx
