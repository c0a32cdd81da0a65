add_executable(tacctl main.cc persistent_worker.cc)
target_link_libraries(tacctl PRIVATE tac_flags)
tac_link_for_fast_start(tacctl)
tac_use_precompiled_headers(tacctl)
