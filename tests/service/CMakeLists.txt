add_library(tac_test_servers servers.cc)
target_compile_definitions(tac_test_servers PRIVATE TAC_SERVER_PROGRAM="$<TARGET_FILE:tac-server>")
target_link_libraries(tac_test_servers PUBLIC tac_support)
add_dependencies(tac_test_servers tac-server)

add_executable(service-tests client_test.cc farm_test.cc jobs.cc parts_test.cc)
target_compile_definitions(service-tests PRIVATE TAC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(service-tests PRIVATE
  tac_service tac_test_servers GTest::gmock GTest::gtest_main)
tac_use_precompiled_headers(service-tests tests)
add_test(NAME service COMMAND service-tests)
