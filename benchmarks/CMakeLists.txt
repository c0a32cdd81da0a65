add_executable(tac-benchmarks stages.cc)
target_link_libraries(tac-benchmarks PRIVATE tac_partitioner benchmark::benchmark)
