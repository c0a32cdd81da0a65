#include "formats/tflite/flexbuffer_attrs.h"

#include "dialect/attributes.h"
#include "support/text.h"

#include <flatbuffers/flexbuffers.h>
#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac::tflite {
namespace {

class Decoder {
public:
  Decoder(MLIRContext *context, size_t size) : builder(context), budget(8 * size) {}

  Attribute decode(const flexbuffers::Reference &value, int depth) {
    // Values can be shared, and so can nest and repeat beyond the buffer's size.
    constexpr int deepest = 16;
    if (budget == 0 || depth > deepest)
      return nullptr;
    --budget;
    if (value.IsBool())
      return builder.getBoolAttr(value.AsBool());
    if (value.IsIntOrUint())
      return builder.getI64IntegerAttr(value.AsInt64());
    if (value.IsFloat())
      return builder.getF32FloatAttr(value.AsFloat());
    if (value.IsString())
      return builder.getStringAttr(value.AsString().str());
    if (value.IsMap())
      return decodeMap(value.AsMap(), depth);
    if (value.IsVector())
      return decodeList(value.AsVector(), depth);
    return value.IsTypedVector() ? decodeList(value.AsTypedVector(), depth) : nullptr;
  }

private:
  Attribute decodeMap(const flexbuffers::Map &map, int depth) {
    NamedAttrList entries;
    for (size_t i = 0; i < std::min(map.size(), map.Keys().size()); ++i) {
      const StringRef key = map.Keys()[i].AsKey();
      if (const Attribute value = decode(map.Values()[i], depth + 1); value && !key.empty())
        entries.set(key, value);
    }
    return entries.getDictionary(builder.getContext());
  }

  template <typename List>
  Attribute decodeList(const List &list, int depth) {
    SmallVector<Attribute> elements;
    for (size_t i = 0; i < list.size() && budget > 0; ++i)
      if (const Attribute element = decode(list[i], depth + 1))
        elements.push_back(element);
    return builder.getArrayAttr(elements);
  }

  Builder builder;
  size_t budget;
};

absl::Status encode(flexbuffers::Builder &builder, Attribute value) {
  if (auto flag = dyn_cast<BoolAttr>(value)) {
    builder.Bool(flag.getValue());
  } else if (const auto integer = integerOf(value)) {
    builder.Int(*integer);
  } else if (auto real = dyn_cast<FloatAttr>(value)) {
    builder.Double(real.getValueAsDouble());
  } else if (auto string = dyn_cast<StringAttr>(value)) {
    builder.String(string.str());
  } else if (auto list = dyn_cast<ArrayAttr>(value)) {
    const size_t start = builder.StartVector();
    for (const Attribute element : list)
      TAC_RETURN_IF_ERROR(encode(builder, element));
    builder.EndVector(start, /*typed=*/false, /*fixed=*/false);
  } else if (auto dictionary = dyn_cast<DictionaryAttr>(value)) {
    const size_t start = builder.StartMap();
    for (const NamedAttribute named : dictionary) {
      builder.Key(named.getName().str());
      TAC_RETURN_IF_ERROR(at(quote(named.getName()), encode(builder, named.getValue())));
    }
    builder.EndMap(start);
  } else {
    return invalid("a composite's attribute must be a number, string, array or dictionary");
  }
  return absl::OkStatus();
}

} // namespace

DictionaryAttr decodeFlexbuffer(StringRef bytes, MLIRContext *context) {
  // A copy is aligned, and ends any key that runs to the end of the bytes.
  const std::string copy = bytes.str();
  const auto *data = reinterpret_cast<const uint8_t *>(copy.c_str());
  std::vector<uint8_t> visited;
  Attribute root;
  if (!copy.empty() && flexbuffers::VerifyBuffer(data, copy.size(), &visited))
    root = Decoder(context, copy.size()).decode(flexbuffers::GetRoot(data, copy.size()), 0);
  auto dictionary = dyn_cast_if_present<DictionaryAttr>(root);
  return dictionary ? dictionary : DictionaryAttr::get(context);
}

absl::StatusOr<std::string> encodeFlexbuffer(DictionaryAttr attributes) {
  flexbuffers::Builder builder;
  TAC_RETURN_IF_ERROR(encode(builder, attributes));
  builder.Finish();
  return std::string(builder.GetBuffer().begin(), builder.GetBuffer().end());
}

} // namespace tac::tflite
