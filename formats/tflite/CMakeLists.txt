tac_generated_dir(generated)
add_custom_command(
  OUTPUT ${generated}/wire_generated.h ${generated}/wire.bfbs
  COMMAND ${FLATC} --no-warnings --cpp --scoped-enums -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/wire.fbs
  COMMAND ${FLATC} --no-warnings --binary --schema -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/wire.fbs
  DEPENDS wire.fbs)

add_library(tac_formats_tflite
  appended_zip.cc buffer_table.cc builtins.cc control_edges.cc dispatch_options.cc
  file_layout.cc flexbuffer_attrs.cc format.cc lowering.cc metadata.cc operator_options.cc reader.cc
  schema.cc stale_metadata.cc subgraph_reader.cc subgraph_writer.cc table_attrs.cc tensor_encoder.cc
  tensor_reader.cc tensor_writer.cc verifier.cc writer.cc ${generated}/wire_generated.h)
tac_embed(tac_formats_tflite wire_reflection.inc ${generated}/wire.bfbs)
target_link_libraries(tac_formats_tflite PUBLIC
  tac_dialect_transforms tac_formats_common deps::flatbuffers MLIRAsmParser)
tac_use_precompiled_headers(tac_formats_tflite)
