add_library(tac_commands commands.cc flag_values.cc profile_commands.cc summary.cc)
target_link_libraries(tac_commands PUBLIC tac_client tac_partitioner)
tac_use_precompiled_headers(tac_commands)

add_executable(tacctl main.cc)
target_compile_definitions(tacctl PRIVATE TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tacctl PRIVATE tac_commands)
