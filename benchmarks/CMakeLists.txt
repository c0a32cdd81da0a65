add_executable(tac-benchmarks stages.cc)
target_link_libraries(tac-benchmarks PRIVATE tac_partitioner benchmark::benchmark)
tac_use_precompiled_headers(tac-benchmarks)

add_executable(tac-service-benchmark service.cc)
target_link_libraries(tac-service-benchmark PRIVATE tac_client tac_partitioner tac_test_servers)
tac_use_precompiled_headers(tac-service-benchmark)
