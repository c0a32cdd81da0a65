# docs/reference is generated from TableGen. The target `reference` rewrites it, and a test fails
# while it is out of date.
add_custom_target(tac_reference ALL)
tac_tablegen(tac_reference ../partitioner/passes/passes.td passes.md -gen-pass-doc)
tac_tablegen(tac_reference ../dialect/tfl_ops.td ops.md -gen-dialect-doc -dialect=tfl)
tac_generated_dir(generated)
add_custom_target(reference
  COMMAND ${CMAKE_COMMAND} -E copy ${generated}/ops.md ${generated}/passes.md
          ${CMAKE_CURRENT_SOURCE_DIR}/reference
  DEPENDS tac_reference)
add_test(NAME reference COMMAND diff -ru -x *.d ${CMAKE_CURRENT_SOURCE_DIR}/reference ${generated})
