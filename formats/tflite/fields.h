#pragma once

// The entries that only this format keeps in a module's dictionaries, beside those of
// dialect/info_fields.h. One without a comment holds what the file's field of that name does.

#include "dialect/info_fields.h"
#include "dialect/tfl_dialect.h"

#include <mlir/IR/BuiltinOps.h>

namespace tac {

/// Both may be null.
inline mlir::DictionaryAttr modelInfo(mlir::ModuleOp module) {
  return module->getAttrOfType<mlir::DictionaryAttr>(attr::model);
}
inline mlir::DictionaryAttr subgraphInfo(mlir::func::FuncOp function) {
  return function->getAttrOfType<mlir::DictionaryAttr>(attr::subgraph);
}

namespace model_field {
/// The place of the first field that is newer than the schema.
constexpr Field<mlir::StringAttr> unknownField{"unknown_field"};
/// See metadata.h.
constexpr Field<mlir::ArrayAttr> metadata{"metadata"};
constexpr Field<mlir::ArrayAttr> metadataBuffer{"metadata_buffer"};
constexpr Field<mlir::Attribute> appendedZip{"appended_zip"};
/// Between the last thing that the model refers to and the zip archive.
constexpr Field<mlir::Attribute> trailingBytes{"trailing_bytes"};
constexpr Field<mlir::ArrayAttr> unusedBuffers{"unused_buffers"};
constexpr Field<mlir::ArrayAttr> unusedOperatorCodes{"unused_operator_codes"};
constexpr Field<mlir::IntegerAttr> bufferAlignment{"buffer_alignment"};
/// The weights lay after the flatbuffer.
constexpr Flag buffersByOffset{"buffers_by_offset"};
constexpr Field<mlir::Attribute> externalBufferGroups{"external_buffer_groups"};
constexpr Field<mlir::Attribute> externalBuffers{"external_buffers"};
} // namespace model_field

namespace subgraph_field {
constexpr Field<mlir::StringAttr> name{"name"};
constexpr Field<mlir::IntegerAttr> debugMetadataIndex{"debug_metadata_index"};
constexpr Field<mlir::ArrayAttr> unusedTensors{"unused_tensors"};
} // namespace subgraph_field

namespace operator_field {
/// How many operands the file had, where the reader added more.
constexpr Field<mlir::IntegerAttr> operands{"operands"};
constexpr Field<mlir::ArrayAttr> intermediates{"intermediates"};
/// The custom options lay after the flatbuffer.
constexpr Flag customOptionByOffset{"custom_option_by_offset"};
/// Of a DISPATCH_OP.
constexpr Field<mlir::Attribute> compiledProgram{"compiled_program"};
constexpr Field<mlir::StringAttr> customOptionsFormat{"custom_options_format"};
constexpr Field<mlir::DenseBoolArrayAttr> mutatingVariableInputs{"mutating_variable_inputs"};
} // namespace operator_field

namespace tensor_field {
constexpr Field<mlir::IntegerAttr> hasRank{"has_rank"};
/// The data and the sparsity of a tensor that is not a literal.
constexpr Field<mlir::Attribute> value{"value"};
constexpr Field<tfl::SparsityAttr> sparsity{"sparsity"};
/// The width in which each dimension's segments and indices were stored.
constexpr Field<mlir::DenseI32ArrayAttr> sparseVectorKinds{"sparse_vector_kinds"};
constexpr Field<mlir::IntegerAttr> externalBuffer{"external_buffer"};
constexpr Field<mlir::Attribute> variantTensors{"variant_tensors"};
} // namespace tensor_field

} // namespace tac
