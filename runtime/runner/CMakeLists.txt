add_executable(tac-runner main.cc node_timer.cc)
target_link_libraries(tac-runner PRIVATE tac_models)
