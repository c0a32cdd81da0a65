#include "formats/onnx/kept_fields.h"

using namespace mlir;

namespace tac::onnx {

void keepFields(StringRef message, function_ref<bool(const WireField &)> isInterpreted,
                ConstantReader &constants, NamedAttrList &described) {
  constexpr size_t longestString = 1024;
  SmallVector<StringRef> spans;
  forEachField(message, [&](const WireField &field) {
    if (isInterpreted(field))
      return;
    if (!spans.empty() && spans.back().end() == field.whole.begin())
      spans.back() = {spans.back().data(), spans.back().size() + field.whole.size()};
    else
      spans.push_back(field.whole);
  });
  Builder builder(constants.getContext());
  const auto keep = [&](StringRef span) -> Attribute {
    return span.size() > longestString ? constants.blob(span) : builder.getStringAttr(span);
  };
  if (!spans.empty())
    described.append(info::fields, builder.getArrayAttr(llvm::map_to_vector(spans, keep)));
}

absl::Status forEachKeptField(DictionaryAttr described,
                              function_ref<void(const WireField &)> visit) {
  for (const Attribute span : elementsOf(entry(described, info::fields))) {
    StringRef bytes = stringOf(span);
    if (auto resource = dyn_cast<DenseResourceElementsAttr>(span))
      bytes = {resource.getData().data(), resource.getData().size()};
    if (bytes.empty() || !forEachField(bytes, visit).empty())
      return invalid("the bytes in '{0}' are not fields of an ONNX message", info::fields.key);
  }
  return absl::OkStatus();
}

} // namespace tac::onnx
