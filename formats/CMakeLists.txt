tac_generated_dir(generated)
add_custom_command(
  OUTPUT ${generated}/wire_generated.h ${generated}/wire.bfbs
  COMMAND ${FLATC} --no-warnings --cpp --scoped-enums -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/tflite/wire.fbs
  COMMAND ${FLATC} --no-warnings --binary --schema -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/tflite/wire.fbs
  DEPENDS tflite/wire.fbs)

add_library(tac_formats
  bytecode_layout.cc bytecode_verifier.cc mlir_text.cc model_io.cc nesting.cc preprinted_types.cc
  text_size.cc unsupported_formats.cc tflite/dispatch_options.cc
  tflite/appended_zip.cc tflite/buffer_table.cc tflite/constants.cc tflite/control_edges.cc
  tflite/file_layout.cc tflite/flexbuffer_attrs.cc tflite/lowering.cc tflite/metadata.cc
  tflite/operator_options.cc tflite/reader.cc tflite/schema.cc tflite/stale_metadata.cc tflite/subgraph_reader.cc
  tflite/subgraph_writer.cc tflite/table_attrs.cc tflite/tensor_encoder.cc tflite/tensor_reader.cc
  tflite/tensor_writer.cc tflite/verifier.cc tflite/writer.cc
  ${generated}/wire_generated.h)
tac_embed(tac_formats wire_reflection.inc ${generated}/wire.bfbs)
target_link_libraries(tac_formats PUBLIC
  tac_dialect tac_proto deps::flatbuffers MLIRBytecodeWriter MLIRParser)
tac_use_precompiled_headers(tac_formats)
