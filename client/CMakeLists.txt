add_library(tac_client client.cc)
target_link_libraries(tac_client PUBLIC tac_stubs)

add_library(tac_commands
  tacctl/commands.cc tacctl/flag_values.cc tacctl/profile_commands.cc tacctl/summary.cc)
target_link_libraries(tac_commands PUBLIC tac_client tac_partitioner)
tac_use_precompiled_headers(tac_commands)

add_executable(tacctl tacctl/main.cc)
target_compile_definitions(tacctl PRIVATE TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tacctl PRIVATE tac_commands)
