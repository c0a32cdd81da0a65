#include "formats/common/constant_reader.h"

#include "dialect/element_type.h"

#include <llvm/Support/Endian.h>

using namespace mlir;

namespace tac {
namespace {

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

} // namespace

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

} // namespace tac
