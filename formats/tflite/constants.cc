#include "formats/tflite/constants.h"

#include "dialect/element_type.h"
#include "dialect/tfl_dialect.h"
#include "support/text.h"

#include <llvm/Support/Endian.h>

#include <cmath>

using namespace mlir;

namespace tac::tflite {
namespace {

/// Enough for any list of axes or sizes, which analyses read from dense attributes.
constexpr size_t largestDense = 512;
/// Unlike other splats, one of strings is expanded in memory.
constexpr double largestStringSplat = 1 << 20;

double elementCount(ShapedType type) {
  double count = 1;
  for (const int64_t size : type.getShape())
    count *= static_cast<double>(size);
  return count;
}

/// A string tensor is a count, one offset more than that, and the characters.
absl::StatusOr<SmallVector<StringRef>> splitStrings(StringRef bytes, double count) {
  const auto word = [&](size_t index) {
    return llvm::support::endian::read32le(bytes.data() + (4 * index));
  };
  if (4 * (count + 2) > static_cast<double>(bytes.size()) || word(0) != count)
    return invalid("its {0} bytes do not hold {1:F0} strings", bytes.size(), count);
  SmallVector<StringRef> strings;
  for (size_t index = 1; index <= word(0); ++index) {
    if (word(index) > word(index + 1) || word(index + 1) > bytes.size())
      return invalid("string {0} lies outside its buffer", index - 1);
    strings.push_back(bytes.slice(word(index), word(index + 1)));
  }
  return strings;
}

absl::StatusOr<Payload> joinStrings(DenseStringElementsAttr value, llvm::BumpPtrAllocator &arena) {
  const double count = elementCount(value.getType());
  const ArrayRef<StringRef> stored = value.getRawStringData();
  if (value.isSplat() &&
      (count - 1) * static_cast<double>(stored[0].size() + 4) > largestStringSplat)
    return absl::ResourceExhaustedError("a splat of strings is over the limit of 1 MiB");
  std::string header;
  std::string characters;
  const auto addWord = [&](size_t word) {
    header.resize(header.size() + 4);
    llvm::support::endian::write32le(&header[header.size() - 4], word);
  };
  const size_t start = 4 * (value.size() + 2);
  addWord(value.size());
  for (const StringRef string : value.getValues<StringRef>()) {
    addWord(start + characters.size());
    characters += string;
  }
  addWord(start + characters.size());
  return Payload::of(StringRef(header + characters).copy(arena));
}

/// Packs one element a byte into `bits` each, the first in the lowest bits.
StringRef pack(StringRef elements, unsigned bits, llvm::BumpPtrAllocator &arena) {
  std::string packed(llvm::divideCeil(elements.size() * bits, 8), '\0');
  for (const auto [index, element] : llvm::enumerate(elements.bytes())) {
    char &byte = packed[index * bits / 8];
    byte = static_cast<char>(byte | ((element & ((1U << bits) - 1)) << (index * bits % 8)));
  }
  return StringRef(packed).copy(arena);
}

absl::StatusOr<Payload> payloadOfDense(DenseElementsAttr value, llvm::BumpPtrAllocator &arena) {
  const ElementType element = ElementType::of(value.getType());
  const double size = storedSize(elementCount(value.getType()), value.getElementType());
  if (size > mostRepeatedBytes)
    return absl::ResourceExhaustedError(
        text("a splat of {0:F0} bytes is over the limit of 16 GiB", size));
  StringRef bytes(value.getRawData().data(), value.getRawData().size());
  if (size == 0)
    return Payload();
  if (element.kind == ElementType::Kind::Bool) {
    const auto flags = value.getValues<bool>();
    bytes = StringRef(std::string(flags.begin(), value.isSplat() ? flags.begin() + 1 : flags.end()))
                .copy(arena);
  } else if (element.bits < 8) {
    bytes = pack(value.isSplat() ? std::string(8 / element.bits, bytes[0]) : bytes, element.bits,
                 arena);
  }
  return Payload{bytes, static_cast<uint64_t>(size)};
}

absl::StatusOr<Payload> payloadOfResource(DenseResourceElementsAttr value,
                                          llvm::BumpPtrAllocator &arena) {
  const StringRef key = value.getRawHandle().getKey();
  if (!value.getRawHandle().getBlob())
    return invalid("the module has no data for the resource {0}", quote(key));
  const StringRef bytes(value.getData().data(), value.getData().size());
  const ElementType element = ElementType::of(value.getType());
  const double count = elementCount(value.getType());
  const auto size = static_cast<double>(bytes.size());
  if (element.kind != ElementType::Kind::String && size < storedSize(count, value.getElementType()))
    return invalid("the resource {0} has too few bytes for its type", quote(key));
  // Other tools give each narrow element a byte of its own.
  if (element.bits < 8 && size == count && count > 1)
    return Payload::of(pack(bytes, element.bits, arena));
  return Payload::of(bytes);
}

} // namespace

double storedSize(double elements, Type elementType) {
  return std::ceil(elements * ElementType::of(elementType).bits / 8);
}

Attribute ConstantReader::resource(RankedTensorType type, StringRef bytes) {
  const std::pair key(bytes.data(), bytes.size());
  auto found = handles.find(key);
  if (found == handles.end()) {
    const auto handle = DenseResourceElementsHandle::getManagerInterface(context).insert(
        "data" + std::to_string(handles.size()),
        UnmanagedAsmResourceBlob::allocateWithAlign({bytes.data(), bytes.size()}, 16));
    found = handles.try_emplace(key, handle).first;
  }
  return DenseResourceElementsAttr::get(type, found->second);
}

Attribute ConstantReader::blob(StringRef bytes) {
  return resource(RankedTensorType::get({static_cast<int64_t>(bytes.size())},
                                        IntegerType::get(context, 8, IntegerType::Unsigned)),
                  bytes);
}

absl::StatusOr<Attribute> ConstantReader::elements(RankedTensorType type, StringRef bytes) {
  const ElementType element = ElementType::of(type);
  const bool isSmall = bytes.size() <= largestDense;
  if (element.kind == ElementType::Kind::String) {
    TAC_ASSIGN_OR_RETURN(const auto strings, splitStrings(bytes, elementCount(type)));
    return isSmall && !strings.empty() ? DenseStringElementsAttr::get(type, strings)
                                       : resource(type, bytes);
  }

  const double needed = storedSize(elementCount(type), type.getElementType());
  const auto size = static_cast<double>(bytes.size());
  if (size < needed)
    return invalid("its shape and type need {0:F0} bytes, but its buffer has {1}", needed,
                   bytes.size());
  if (element.bits < 8)
    return resource(type, bytes.take_front(static_cast<size_t>(needed)));
  if (!isSmall || size != needed || element.kind == ElementType::Kind::Handle)
    return resource(type, bytes);
  if (element.kind != ElementType::Kind::Bool)
    return DenseElementsAttr::getFromRawBuffer(type, {bytes.data(), bytes.size()});
  return DenseElementsAttr::get(type, ArrayRef<bool>(SmallVector<bool>(bytes.bytes())));
}

absl::StatusOr<Payload> payloadFor(Attribute value, llvm::BumpPtrAllocator &arena) {
  if (auto bytes = dyn_cast<tfl::ConstBytesAttr>(value))
    return Payload::of(bytes.getValue());
  if (auto string = dyn_cast<StringAttr>(value))
    return Payload::of(string.getValue());
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return payloadOfResource(resource, arena);
  if (auto strings = dyn_cast<DenseStringElementsAttr>(value))
    return joinStrings(strings, arena);
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    return payloadOfDense(dense, arena);
  return invalid("its value must be dense elements or a dense resource");
}

} // namespace tac::tflite
