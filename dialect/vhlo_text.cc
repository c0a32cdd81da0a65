#include "dialect/vhlo_text.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac {
namespace {

StringRef vhloText(Attribute attribute) {
  auto opaque = dyn_cast_if_present<OpaqueAttr>(attribute);
  return opaque && opaque.getDialectNamespace() == "vhlo" ? opaque.getAttrData() : "";
}

Type elementTypeNamed(StringRef name, Builder builder) {
  unsigned bits = 0;
  const bool isUnsigned = name.consume_front("u");
  if (name.consume_front("i") && llvm::to_integer(name, bits, 10) && bits > 0 && bits <= 64)
    return isUnsigned ? builder.getIntegerType(bits, false) : builder.getIntegerType(bits);
  const std::array<std::pair<StringRef, Type>, 5> others = {{{"bool", builder.getI1Type()},
                                                             {"bf16", builder.getBF16Type()},
                                                             {"f16", builder.getF16Type()},
                                                             {"f32", builder.getF32Type()},
                                                             {"f64", builder.getF64Type()}}};
  const auto *found = llvm::find_if(others, [&](const auto &own) { return own.first == name; });
  return found == others.end() ? nullptr : found->second;
}

} // namespace

Type builtinTypeFor(Type type) {
  auto opaque = dyn_cast<OpaqueType>(type);
  StringRef rest = opaque && opaque.getDialectNamespace() == "vhlo" ? opaque.getTypeData() : "";
  if (!rest.consume_front("tensor_v1<"))
    return type;
  SmallVector<int64_t> shape;
  while (!rest.starts_with("!")) {
    int64_t size = ShapedType::kDynamic;
    if ((!rest.consume_front("?") && (rest.consumeInteger(10, size) || size < 0)) ||
        !rest.consume_front("x"))
      return type;
    shape.push_back(size);
  }
  rest.consume_front("!vhlo.");
  const Type element = elementTypeNamed(rest.split("_v").first, Builder(type.getContext()));
  return RankedTensorType::get(shape, element ? element : type);
}

SmallVector<std::string, 1> vhloStrings(Attribute attribute) {
  SmallVector<std::string, 1> strings;
  for (StringRef rest = vhloText(attribute); rest.contains('"');) {
    rest = rest.split('"').second;
    std::string &string = strings.emplace_back();
    while (!rest.empty() && !rest.consume_front("\"")) {
      uint8_t byte = 0;
      const bool isHex = rest.consume_front("\\") && !rest.take_front(2).getAsInteger(16, byte);
      string += isHex ? std::string(1, static_cast<char>(byte)) : rest.take_front().str();
      rest = rest.substr(isHex ? 2 : 1);
    }
  }
  return strings;
}

} // namespace tac
