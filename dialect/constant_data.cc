#include "dialect/constant_data.h"

#include "dialect/element_type.h"
#include "dialect/tfl_dialect.h"
#include "support/text.h"

#include <llvm/Support/Endian.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include <cmath>

using namespace mlir;

namespace tac {
namespace {

/// Unlike other splats, one of strings is expanded in memory.
constexpr double largestStringSplat = 1 << 20;

absl::StatusOr<ConstantBytes> joinStrings(DenseStringElementsAttr value,
                                          llvm::BumpPtrAllocator &arena) {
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
  return ConstantBytes::of(StringRef(header + characters).copy(arena));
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

absl::StatusOr<ConstantBytes> bytesOfDense(DenseElementsAttr value, llvm::BumpPtrAllocator &arena) {
  const ElementType element = ElementType::of(value.getType());
  const double size = storedSize(elementCount(value.getType()), value.getElementType());
  if (size > mostRepeatedBytes)
    return absl::ResourceExhaustedError(
        text("a splat of {0:F0} bytes is over the limit of 16 GiB", size));
  StringRef bytes(value.getRawData().data(), value.getRawData().size());
  if (size == 0)
    return ConstantBytes();
  if (element.kind == ElementType::Kind::Bool) {
    const auto flags = value.getValues<bool>();
    bytes = StringRef(std::string(flags.begin(), value.isSplat() ? flags.begin() + 1 : flags.end()))
                .copy(arena);
  } else if (element.bits < 8) {
    bytes = pack(value.isSplat() ? std::string(8 / element.bits, bytes[0]) : bytes, element.bits,
                 arena);
  }
  return ConstantBytes{bytes, static_cast<uint64_t>(size)};
}

absl::StatusOr<ConstantBytes> bytesOfResource(DenseResourceElementsAttr value,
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
    return ConstantBytes::of(pack(bytes, element.bits, arena));
  return ConstantBytes::of(bytes);
}

} // namespace

double elementCount(ShapedType type) {
  double count = 1;
  for (const int64_t size : type.getShape())
    count *= static_cast<double>(size);
  return count;
}

double storedSize(double elements, Type elementType) {
  return std::ceil(elements * ElementType::of(elementType).bits / 8);
}

absl::StatusOr<ConstantBytes> bytesOfConstant(Attribute value, llvm::BumpPtrAllocator &arena) {
  if (auto bytes = dyn_cast<tfl::ConstBytesAttr>(value))
    return ConstantBytes::of(bytes.getValue());
  if (auto string = dyn_cast<StringAttr>(value))
    return ConstantBytes::of(string.getValue());
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return bytesOfResource(resource, arena);
  if (auto strings = dyn_cast<DenseStringElementsAttr>(value))
    return joinStrings(strings, arena);
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    return bytesOfDense(dense, arena);
  return invalid("its value must be dense elements or a dense resource");
}

} // namespace tac
