#include "dialect/element_type.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

using enum ElementType::Kind;

constexpr auto knownTypes = std::to_array<ElementType>({
    {"f32", Float, 32},     {"i8", Signed, 8},     {"u8", Unsigned, 8},    {"i32", Signed, 32},
    {"f16", Float, 16},     {"bf16", Float, 16},   {"f64", Float, 64},     {"f8", Float, 8},
    {"i2", Signed, 2},      {"i4", Signed, 4},     {"i16", Signed, 16},    {"i64", Signed, 64},
    {"u4", Unsigned, 4},    {"u16", Unsigned, 16}, {"u32", Unsigned, 32},  {"u64", Unsigned, 64},
    {"bool", Bool, 8},      {"c64", Complex, 64},  {"c128", Complex, 128}, {"string", String, 128},
    {"handle", Handle, 32}, {"other", Other, 64},
});

ElementType find(ElementType::Kind kind, unsigned bits) {
  for (const ElementType &type : knownTypes)
    if (type.kind == kind && type.bits == bits)
      return type;
  return {};
}

} // namespace

ElementType ElementType::of(Type type) {
  type = getElementTypeOrSelf(type);
  if (auto real = dyn_cast<FloatType>(type))
    return real.isBF16() ? ElementType{"bf16", Float, 16} : find(Float, real.getWidth());
  if (auto quantized = dyn_cast<quant::QuantizedType>(type)) {
    if (!isa_and_present<IntegerType>(quantized.getStorageType()))
      return {};
    return find(quantized.isSigned() ? Signed : Unsigned, quantized.getStorageTypeIntegralWidth());
  }
  if (auto integer = dyn_cast<IntegerType>(type)) {
    if (integer.getWidth() == 1)
      return find(Bool, 8);
    return find(integer.isUnsigned() ? Unsigned : Signed, integer.getWidth());
  }
  if (auto complex = dyn_cast<ComplexType>(type))
    return find(Complex, 2 * complex.getElementType().getIntOrFloatBitWidth());
  const StringRef name = tensorFlowTypeName(type);
  if (name == "string")
    return find(String, 128);
  return name == "resource" || name == "variant" || name.ends_with("ref") ? find(Handle, 32)
                                                                          : ElementType{};
}

bool isElementTypeName(StringRef name) {
  return llvm::any_of(knownTypes, [&](const ElementType &type) { return type.name == name; });
}

Type tensorFlowType(MLIRContext *context, StringRef name) {
  return OpaqueType::get(StringAttr::get(context, "tf_type"), name);
}

StringRef tensorFlowTypeName(Type type) {
  auto opaque = dyn_cast<OpaqueType>(type);
  if (!opaque || opaque.getDialectNamespace() != "tf_type")
    return "";
  return opaque.getTypeData().split('<').first;
}

} // namespace tac
