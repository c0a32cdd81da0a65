add_executable(search-tests
  unit/exhaustive.cc unit/known_plan.cc unit/plan_verifier_test.cc unit/search_methods_test.cc
  unit/search_property_test.cc unit/search_test.cc)
target_link_libraries(search-tests PRIVATE tac_search GTest::gmock GTest::gtest_main)
tac_use_precompiled_headers(search-tests search)

add_executable(model-tests
  unit/calibration_test.cc
  unit/cost_model_test.cc unit/dialects_test.cc unit/mlir_text_test.cc unit/nesting_test.cc
  unit/model_format_test.cc unit/op_info_test.cc unit/rewrites_test.cc
  unit/partitioner_test.cc unit/probe_test.cc unit/profile_test.cc unit/reader_robustness_test.cc
  unit/shape_inference_test.cc unit/support_rules_test.cc unit/text_test.cc)
target_compile_definitions(model-tests PRIVATE TAC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(model-tests PRIVATE tac_calibration tac_partitioner GTest::gmock GTest::gtest_main)
tac_use_precompiled_headers(model-tests tests)

add_test(NAME search COMMAND search-tests)
add_test(NAME model COMMAND model-tests)

# scripts/test makes this environment.
set(TAC_PYTHON ${PROJECT_SOURCE_DIR}/build/venv/bin/python CACHE FILEPATH
    "A Python that has the packages of tests/requirements.txt")
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
add_test(NAME lit COMMAND ${LIT} -v ${CMAKE_CURRENT_SOURCE_DIR}/lit
  -D bin=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} -D llvm=${LLVM_TOOLS_BINARY_DIR}
  -D scratch=${CMAKE_CURRENT_BINARY_DIR}/lit)
add_test(NAME end-to-end COMMAND ${TAC_PYTHON} -B -m pytest -q -n auto --maxprocesses 8
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(end-to-end PROPERTIES
  ENVIRONMENT TAC_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 3600)
add_subdirectory(fuzz)
add_subdirectory(lint)
add_subdirectory(service)
