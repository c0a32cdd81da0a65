#pragma once

// An operator's options table as the attributes of its op, and back. A field becomes the op's
// attribute of the same name; a field for which the op has none goes into `tfl.operator`.

#include "formats/tflite/schema.h"
#include "support/status.h"

#include <mlir/IR/Builders.h>

namespace tac::tflite {

/// Adds to `state`, whose name and result types are set, and to the entries of its `tfl.operator`.
/// `functions` holds the symbol of each subgraph.
absl::Status readOptions(const wire::Operator &op, const reflection::Object *usualTable,
                         llvm::ArrayRef<mlir::StringAttr> functions, mlir::OperationState &state,
                         mlir::NamedAttrList &info);

struct WrittenOptions {
  OptionsSlot slot;
  flatbuffers::uoffset_t table = 0;
};

/// `subgraphs` maps a function's name to its subgraph.
absl::StatusOr<WrittenOptions> writeOptions(flatbuffers::FlatBufferBuilder &builder,
                                            mlir::Operation *op,
                                            const reflection::Object *usualTable,
                                            const llvm::StringMap<int32_t> &subgraphs);

/// A StableHLO op as its own tools print it may have attributes that no field of `table` holds.
absl::Status checkNothingIsDropped(mlir::Operation *op, const reflection::Object *table);

} // namespace tac::tflite
