#include "formats/tflite/schema.h"

#include "dialect/element_type.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;
using namespace std::string_view_literals;

namespace tac::tflite {
namespace {

constexpr StringLiteral namespacePrefix = "tac.wire.";

} // namespace

const reflection::Schema &schema() {
  static constexpr auto embedded = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <formats/tflite/wire_reflection.inc>
  });
  // A string literal is not aligned for reading in place.
  static const std::string aligned(embedded[0].second);
  return *reflection::GetSchema(aligned.data());
}

const reflection::Object *tableNamed(StringRef name) {
  return schema().objects()->LookupByKey((namespacePrefix + name).str().c_str());
}

StringRef nameOf(const reflection::Object &table) {
  return view(table.name()).drop_front(namespacePrefix.size());
}

const reflection::Object *unionMember(const reflection::Field &field, uint8_t tag) {
  const auto *members = schema().enums()->Get(field.type()->index())->values();
  if (tag == 0 || tag >= members->size())
    return nullptr;
  return schema().objects()->Get(members->Get(tag)->union_type()->index());
}

std::optional<OptionsSlot> optionsSlotOf(const reflection::Object &table) {
  static const auto slots = [] {
    DenseMap<const reflection::Object *, OptionsSlot> result;
    for (const bool second : {false, true}) {
      const reflection::Field &field =
          *tableNamed("Operator")
               ->fields()
               ->LookupByKey(second ? "builtin_options_2" : "builtin_options");
      for (uint8_t tag = 1; const reflection::Object *member = unionMember(field, tag); ++tag)
        result[member] = {second, tag};
    }
    return result;
  }();
  const auto found = slots.find(&table);
  return found == slots.end() ? std::nullopt : std::optional(found->second);
}

Type elementTypeFor(wire::TensorType type, MLIRContext *context) {
  using enum wire::TensorType;
  Builder builder(context);
  const auto unsignedType = [&](unsigned bits) { return builder.getIntegerType(bits, false); };
  // clang-format off
  switch (type) {
  case BOOL: return builder.getI1Type();
  case INT2: return builder.getI2Type();
  case INT4: return builder.getI4Type();
  case INT8: return builder.getI8Type();
  case INT16: return builder.getI16Type();
  case INT32: return builder.getI32Type();
  case INT64: return builder.getI64Type();
  case UINT4: return unsignedType(4);
  case UINT8: return unsignedType(8);
  case UINT16: return unsignedType(16);
  case UINT32: return unsignedType(32);
  case UINT64: return unsignedType(64);
  case FLOAT8_E4M3FN: return Float8E4M3FNType::get(context);
  case FLOAT8_E5M2: return Float8E5M2Type::get(context);
  case BFLOAT16: return builder.getBF16Type();
  case FLOAT16: return builder.getF16Type();
  case FLOAT32: return builder.getF32Type();
  case FLOAT64: return builder.getF64Type();
  case COMPLEX64: return ComplexType::get(builder.getF32Type());
  case COMPLEX128: return ComplexType::get(builder.getF64Type());
  case STRING: return tensorFlowType(context, "string");
  case RESOURCE: return tensorFlowType(context, "resource");
  case VARIANT: return tensorFlowType(context, "variant");
  }
  // clang-format on
  return nullptr;
}

std::optional<wire::TensorType> tensorTypeFor(Type elementType) {
  using enum wire::TensorType;
  const ElementType element = ElementType::of(elementType);
  if (element.kind == ElementType::Kind::Handle)
    return tensorFlowTypeName(elementType) == "resource" ? RESOURCE : VARIANT;
  if (isa<Float8E4M3FNType, Float8E5M2Type>(elementType))
    return isa<Float8E5M2Type>(elementType) ? FLOAT8_E5M2 : FLOAT8_E4M3FN;
  static const llvm::StringMap<wire::TensorType> byName = {
      {"bool", BOOL},     {"i2", INT2},         {"i4", INT4},      {"i8", INT8},
      {"i16", INT16},     {"i32", INT32},       {"i64", INT64},    {"u4", UINT4},
      {"u8", UINT8},      {"u16", UINT16},      {"u32", UINT32},   {"u64", UINT64},
      {"bf16", BFLOAT16}, {"f16", FLOAT16},     {"f32", FLOAT32},  {"f64", FLOAT64},
      {"c64", COMPLEX64}, {"c128", COMPLEX128}, {"string", STRING}};
  const auto found = byName.find(element.name);
  return found == byName.end() ? std::nullopt : std::optional(found->second);
}

} // namespace tac::tflite
