add_executable(tacctl bazel_worker.cc main.cc)
target_link_libraries(tacctl PRIVATE tac_flags)
tac_use_precompiled_headers(tacctl)
