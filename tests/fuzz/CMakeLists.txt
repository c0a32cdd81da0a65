# The targets link in every preset. Only in "sanitizers" do the libraries report their coverage, so
# elsewhere libFuzzer mutates the seeds without guidance.
function(tac_add_fuzzer name)
  add_executable(fuzz-${name} ${name}.cc)
  target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  add_test(NAME fuzz-${name}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz ${name} -seed=1 -runs=8000 -keep_seed=1 -verbosity=0)
  set_tests_properties(fuzz-${name} PROPERTIES
    ENVIRONMENT "TAC_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};TAC_CORPUS=fresh")
endfunction()

tac_add_fuzzer(tflite tac_partitioner)
tac_add_fuzzer(onnx tac_partitioner)
tac_add_fuzzer(mlir tac_partitioner)
tac_add_fuzzer(text tac_commands tac_service)
tac_add_fuzzer(runtime tac_models)

add_test(NAME mutate-bytecode
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/mutate-bytecode --models 3 --inputs 250)
set_tests_properties(mutate-bytecode PROPERTIES
  ENVIRONMENT TAC_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
