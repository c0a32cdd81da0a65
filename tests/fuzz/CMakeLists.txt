# The targets link in every preset. Only in "sanitizers" do the libraries report their coverage, so
# elsewhere libFuzzer mutates the seeds without guidance.
function(tac_add_fuzzer name library)
  add_executable(fuzz-${name} ${name}.cc)
  target_compile_options(fuzz-${name} PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-${name} PRIVATE ${library})
endfunction()

tac_add_fuzzer(tflite tac_partitioner)
tac_add_fuzzer(mlir tac_partitioner)
tac_add_fuzzer(text tac_commands)
