#include "formats/tflite/table_attrs.h"

#include "dialect/attributes.h"
#include "dialect/tfl_dialect.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac::tflite {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Table;
using flatbuffers::uoffset_t;

const reflection::Enum *enumOf(const reflection::Field &field) {
  const int32_t index = field.type()->index();
  return index < 0 ? nullptr : schema().enums()->Get(index);
}

const reflection::Object &elementTableOf(const reflection::Field &field) {
  return *schema().objects()->Get(field.type()->index());
}

bool isUnionPart(const reflection::Field &field) {
  const reflection::BaseType type = field.type()->base_type();
  return type == reflection::Union || type == reflection::UType;
}

Attribute enumAttr(Builder &builder, const reflection::Enum &definition, int64_t value) {
  const reflection::EnumVal *named = definition.values()->LookupByKey(value);
  return named ? builder.getStringAttr(view(named->name())) : builder.getStringAttr(Twine(value));
}

template <typename T>
SmallVector<T> vectorField(const Table *table, const reflection::Field &field) {
  return copyOf(table ? table->GetPointer<const flatbuffers::Vector<T> *>(field.offset())
                      : nullptr);
}

Attribute readVector(Builder &builder, const Table *table, const reflection::Field &field) {
  SmallVector<Attribute> elements;
  switch (field.type()->element()) {
  case reflection::Int:
    return builder.getDenseI32ArrayAttr(vectorField<int32_t>(table, field));
  case reflection::Long:
    return builder.getDenseI64ArrayAttr(vectorField<int64_t>(table, field));
  case reflection::Float:
    return builder.getDenseF32ArrayAttr(vectorField<float>(table, field));
  case reflection::Bool:
    return builder.getDenseBoolArrayAttr(llvm::map_to_vector(
        vectorField<uint8_t>(table, field), [](uint8_t flag) { return flag != 0; }));
  case reflection::UByte:
    return tfl::ConstBytesAttr::get(builder.getContext(),
                                    llvm::toStringRef(vectorField<uint8_t>(table, field)));
  case reflection::UInt:
    for (const uint32_t value : vectorField<uint32_t>(table, field))
      elements.push_back(enumAttr(builder, *enumOf(field), value));
    return builder.getArrayAttr(elements);
  default:
    using Tables = flatbuffers::Vector<flatbuffers::Offset<Table>>;
    for (const Table *element :
         tablesOf(table ? table->GetPointer<const Tables *>(field.offset()) : nullptr))
      elements.push_back(readTable(builder, element, elementTableOf(field)));
    return builder.getArrayAttr(elements);
  }
}

int64_t integerField(const Table *table, const reflection::Field &field) {
  const uint8_t *address = table ? table->GetAddressOf(field.offset()) : nullptr;
  return address ? flatbuffers::GetAnyValueI(field.type()->base_type(), address)
                 : field.default_integer();
}

std::optional<int64_t> integerFor(const reflection::Field &field, Attribute value) {
  const reflection::Enum *definition = enumOf(field);
  auto name = dyn_cast<StringAttr>(value);
  if (!definition || !name)
    return integerOf(value);
  for (const reflection::EnumVal *member : *definition->values())
    if (view(member->name()) == name.getValue())
      return member->value();
  int64_t number = 0;
  return llvm::to_integer(name.getValue(), number, 10) ? std::optional(number) : std::nullopt;
}

bool fits(int64_t value, reflection::BaseType type) {
  const unsigned bits = 8 * flatbuffers::GetTypeSize(type);
  return llvm::isIntN(bits, value) || llvm::isUIntN(bits, value);
}

std::optional<SmallVector<float>> floatsOf(Attribute attribute) {
  if (auto dense = dyn_cast<DenseF32ArrayAttr>(attribute))
    return SmallVector<float>(dense.asArrayRef());
  if (!isa<ArrayAttr>(attribute) || !llvm::all_of(elementsOf(attribute), llvm::IsaPred<FloatAttr>))
    return std::nullopt;
  return llvm::map_to_vector(elementsOf(attribute), [](Attribute element) {
    return static_cast<float>(cast<FloatAttr>(element).getValueAsDouble());
  });
}

template <typename T, typename Values>
uoffset_t createVector(FlatBufferBuilder &builder, const Values &values) {
  const auto converted = llvm::to_vector_of<T>(values);
  return builder.CreateVector(converted.data(), converted.size()).o;
}

/// 0 if `value` is not of the field's kind.
uoffset_t writeScalars(FlatBufferBuilder &builder, const reflection::Field &field,
                       Attribute value) {
  const reflection::BaseType element = field.type()->element();
  if (element == reflection::Float) {
    const auto floats = floatsOf(value);
    return floats ? createVector<float>(builder, *floats) : 0;
  }
  if (auto bytes = dyn_cast<tfl::ConstBytesAttr>(value); bytes && element == reflection::UByte)
    return createVector<uint8_t>(builder, bytes.getValue().bytes());

  std::optional<SmallVector<int64_t>> integers = integersOf(value);
  if (enumOf(field) && isa<ArrayAttr>(value))
    integers = llvm::map_to_vector(elementsOf(value), [&](Attribute name) {
      return integerFor(field, name).value_or(INT64_MAX);
    });
  if (!integers || !llvm::all_of(*integers, [&](int64_t i) { return fits(i, element); }))
    return 0;
  switch (flatbuffers::GetTypeSize(element)) {
  case 1:
    return createVector<uint8_t>(builder, *integers);
  case 4:
    return createVector<int32_t>(builder, *integers);
  default:
    return createVector<int64_t>(builder, *integers);
  }
}

absl::Status misfit(const reflection::Field &field) {
  return invalid("'{0}' has a value that a .tflite file cannot hold", view(field.name()));
}

/// A scalar's bits, or the offset of a string or vector, which this writes.
absl::StatusOr<int64_t> encode(FlatBufferBuilder &builder, const reflection::Field &field,
                               Attribute value) {
  const reflection::BaseType type = field.type()->base_type();
  if (auto real = dyn_cast<FloatAttr>(value); real && type == reflection::Float)
    return std::bit_cast<int32_t>(static_cast<float>(real.getValueAsDouble()));
  if (auto string = dyn_cast<StringAttr>(value); string && type == reflection::String)
    return builder.CreateString(string.data(), string.size()).o;
  if (type == reflection::Vector && field.type()->element() == reflection::Obj)
    return writeTables(builder, elementTableOf(field), value);
  if (type == reflection::Vector)
    if (const uoffset_t offset = writeScalars(builder, field, value))
      return offset;
  if (flatbuffers::IsInteger(type))
    if (const auto integer = integerFor(field, value); integer && fits(*integer, type))
      return *integer;
  return misfit(field);
}

void addField(FlatBufferBuilder &builder, const reflection::Field &field, int64_t encoded) {
  const reflection::BaseType type = field.type()->base_type();
  const auto add = [&]<typename T>(T /*width*/) {
    builder.AddElement(field.offset(), static_cast<T>(encoded),
                       static_cast<T>(field.default_integer()));
  };
  if (!flatbuffers::IsScalar(type))
    builder.AddOffset(field.offset(), flatbuffers::Offset<void>(static_cast<uoffset_t>(encoded)));
  else if (flatbuffers::GetTypeSize(type) == 1)
    add(int8_t{});
  else if (flatbuffers::GetTypeSize(type) == 4)
    add(int32_t{});
  else
    add(int64_t{});
}

} // namespace

bool isSet(const Table *table, const reflection::Field &field) {
  if (!table || !table->CheckField(field.offset()) || isUnionPart(field))
    return false;
  return !flatbuffers::IsInteger(field.type()->base_type()) ||
         integerField(table, field) != field.default_integer();
}

Attribute readField(Builder &builder, const Table *table, const reflection::Field &field) {
  const reflection::BaseType type = field.type()->base_type();
  if (type == reflection::Vector)
    return readVector(builder, table, field);
  if (type == reflection::String)
    return builder.getStringAttr(view(table ? flatbuffers::GetFieldS(*table, field) : nullptr));
  if (type == reflection::Float)
    return builder.getF32FloatAttr(table ? table->GetField<float>(field.offset(), 0) : 0);

  const int64_t value = integerField(table, field);
  if (const reflection::Enum *definition = enumOf(field))
    return enumAttr(builder, *definition, value);
  if (type == reflection::Bool)
    return builder.getBoolAttr(value != 0);
  if (type == reflection::UInt || flatbuffers::IsLong(type))
    return builder.getI64IntegerAttr(value);
  return builder.getI32IntegerAttr(static_cast<int32_t>(value));
}

DictionaryAttr readTable(Builder &builder, const Table *table, const reflection::Object &object) {
  NamedAttrList fields;
  for (const reflection::Field *field : *object.fields())
    if (isSet(table, *field))
      fields.append(view(field->name()), readField(builder, table, *field));
  return fields.getDictionary(builder.getContext());
}

absl::StatusOr<uoffset_t> writeTable(FlatBufferBuilder &builder, const reflection::Object &object,
                                     FieldSource source) {
  // Strings and vectors must be written before the table that refers to them is begun.
  SmallVector<std::pair<const reflection::Field *, int64_t>, 8> encoded;
  for (const reflection::Field *field : *object.fields())
    if (const Attribute value = source(*field)) {
      TAC_ASSIGN_OR_RETURN(const int64_t bits, encode(builder, *field, value));
      encoded.emplace_back(field, bits);
    }
  const uoffset_t start = builder.StartTable();
  for (const auto &[field, bits] : encoded)
    addField(builder, *field, bits);
  return builder.EndTable(start);
}

absl::StatusOr<uoffset_t> writeTable(FlatBufferBuilder &builder, const reflection::Object &object,
                                     DictionaryAttr fields) {
  return writeTable(builder, object, [&](const reflection::Field &field) {
    return entry(fields, view(field.name()));
  });
}

absl::StatusOr<uoffset_t> writeTables(FlatBufferBuilder &builder, const reflection::Object &object,
                                      Attribute tables) {
  if (!tables)
    return 0;
  std::vector<flatbuffers::Offset<void>> offsets;
  for (const Attribute fields : elementsOf(tables)) {
    TAC_ASSIGN_OR_RETURN(const uoffset_t offset,
                         writeTable(builder, object, dyn_cast<DictionaryAttr>(fields)));
    offsets.emplace_back(offset);
  }
  return builder.CreateVector(offsets).o;
}

std::optional<SmallVector<int64_t>> integersOf(Attribute attribute) {
  constexpr int64_t longestSplat = 1 << 16;
  if (auto dense = dyn_cast_if_present<DenseI32ArrayAttr>(attribute))
    return llvm::to_vector_of<int64_t>(dense.asArrayRef());
  if (auto dense = dyn_cast_if_present<DenseI64ArrayAttr>(attribute))
    return llvm::to_vector_of<int64_t>(dense.asArrayRef());
  if (auto dense = dyn_cast_if_present<DenseBoolArrayAttr>(attribute))
    return llvm::to_vector_of<int64_t>(dense.asArrayRef());

  SmallVector<Attribute> elements(elementsOf(attribute));
  if (auto dense = dyn_cast_if_present<DenseIntElementsAttr>(attribute);
      dense && dense.size() <= longestSplat)
    llvm::append_range(elements, dense.getValues<Attribute>());
  else if (!isa_and_present<ArrayAttr>(attribute))
    return std::nullopt;
  SmallVector<int64_t> integers;
  for (const Attribute element : elements) {
    const std::optional<int64_t> integer = integerOf(element);
    if (!integer)
      return std::nullopt;
    integers.push_back(*integer);
  }
  return integers;
}

} // namespace tac::tflite
