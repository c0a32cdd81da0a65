add_library(tac_formats_mlir
  bytecode_layout.cc bytecode_verifier.cc format.cc nesting.cc preprinted_types.cc printer.cc
  text_size.cc)
target_link_libraries(tac_formats_mlir PUBLIC
  tac_dialect_foreign tac_formats_common MLIRBytecodeWriter MLIRParser)
tac_use_precompiled_headers(tac_formats_mlir)
