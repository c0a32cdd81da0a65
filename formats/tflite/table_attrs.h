#pragma once

// Any table of the schema as a dictionary attribute and back, by reflection. Enums are their names,
// or their numbers as text where the schema has no name. Unions are left to the caller.

#include "formats/tflite/schema.h"
#include "support/status.h"

#include <mlir/IR/Builders.h>

namespace tac::tflite {

/// The field holds a vector, a string, or a scalar other than its default. `table` may be null.
bool isSet(const flatbuffers::Table *table, const reflection::Field &field);

/// A field that is not set reads as its default, or as empty.
mlir::Attribute readField(mlir::Builder &builder, const flatbuffers::Table *table,
                          const reflection::Field &field);

/// The fields that are set.
mlir::DictionaryAttr readTable(mlir::Builder &builder, const flatbuffers::Table *table,
                               const reflection::Object &object);

/// Gives a field's value; null leaves the field out.
using FieldSource = llvm::function_ref<mlir::Attribute(const reflection::Field &)>;

/// Errors name the field.
absl::StatusOr<flatbuffers::uoffset_t> writeTable(flatbuffers::FlatBufferBuilder &builder,
                                                  const reflection::Object &object,
                                                  FieldSource source);

absl::StatusOr<flatbuffers::uoffset_t> writeTable(flatbuffers::FlatBufferBuilder &builder,
                                                  const reflection::Object &object,
                                                  mlir::DictionaryAttr fields);

/// A vector of tables from an array of dictionaries; 0 if `tables` is null.
absl::StatusOr<flatbuffers::uoffset_t> writeTables(flatbuffers::FlatBufferBuilder &builder,
                                                   const reflection::Object &object,
                                                   mlir::Attribute tables);

/// The integers of an array, dense array or dense elements attribute.
std::optional<llvm::SmallVector<int64_t>> integersOf(mlir::Attribute attribute);

} // namespace tac::tflite
