#pragma once

// The wire schema at run time, and how its types correspond to MLIR's.

#include <flatbuffers/reflection.h>
#include <formats/tflite/wire_generated.h>
#include <llvm/ADT/Sequence.h>
#include <mlir/IR/Types.h>

#include <cstring>
#include <optional>

namespace tac::tflite {

const reflection::Schema &schema();

/// The table with this name, such as "Conv2DOptions"; null if there is none.
const reflection::Object *tableNamed(llvm::StringRef name);

/// The table that a union's tag selects; null if the tag is newer than the schema.
const reflection::Object *unionMember(const reflection::Field &field, uint8_t tag);

inline llvm::StringRef view(const flatbuffers::String *string) {
  return string ? llvm::StringRef(string->c_str(), string->size()) : "";
}

inline llvm::StringRef view(const flatbuffers::Vector<uint8_t> *bytes) {
  return bytes ? llvm::StringRef(reinterpret_cast<const char *>(bytes->data()), bytes->size()) : "";
}

inline llvm::ArrayRef<int32_t> view(const flatbuffers::Vector<int32_t> *values) {
  return values ? llvm::ArrayRef(values->data(), values->size()) : llvm::ArrayRef<int32_t>();
}

/// Copies, because real files hold 64-bit vectors that are aligned to 4 bytes only.
template <typename T>
llvm::SmallVector<T> copyOf(const flatbuffers::Vector<T> *values) {
  llvm::SmallVector<T> copy(values ? values->size() : 0);
  if (!copy.empty())
    std::memcpy(copy.data(), values->Data(), copy.size_in_bytes());
  return copy;
}

/// The tables of a vector that may be null.
template <typename T>
auto tablesOf(const flatbuffers::Vector<flatbuffers::Offset<T>> *tables) {
  return llvm::map_range(llvm::seq(tables ? tables->size() : 0),
                         [tables](flatbuffers::uoffset_t index) { return tables->Get(index); });
}

inline const flatbuffers::Table *asTable(const void *table) {
  return static_cast<const flatbuffers::Table *>(table);
}

/// A table's name without its namespace.
llvm::StringRef nameOf(const reflection::Object &table);

/// Where an options table goes in an operator: which of the two unions, under which tag.
struct OptionsSlot {
  bool second = false;
  uint8_t tag = 0;
};
std::optional<OptionsSlot> optionsSlotOf(const reflection::Object &table);

/// Null if the type is newer than the schema.
mlir::Type elementTypeFor(wire::TensorType type, mlir::MLIRContext *context);
/// For a quantized type, that of its storage.
std::optional<wire::TensorType> tensorTypeFor(mlir::Type elementType);

} // namespace tac::tflite
