add_library(tac_commands
  batch.cc batch_files.cc commands.cc compare.cc diff.cc exit_status.cc flag_values.cc gates.cc
  job_files.cc job_options.cc profile_commands.cc results_table.cc runner.cc summary.cc)
target_link_libraries(tac_commands PUBLIC tac_client tac_report tac_worker)
tac_use_precompiled_headers(tac_commands)

add_executable(tacctl
  main.cc worker.cc
  flags/command_line.cc flags/completion.cc flags/job_commands.cc flags/plan_commands.cc
  flags/profile_commands.cc flags/shared_flags.cc)
set_source_files_properties(flags/command_line.cc PROPERTIES
  COMPILE_DEFINITIONS TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tacctl PRIVATE tac_commands)
# CLI11 is all headers, slow to compile, and runs for microseconds.
target_compile_options(tacctl PRIVATE -O1)

set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/completion)
tac_embed(tacctl completion.inc ${scripts}/bash.sh ${scripts}/fish.fish ${scripts}/zsh.sh)
install(FILES ${scripts}/bash.sh DESTINATION share/bash-completion/completions RENAME tacctl)
install(FILES ${scripts}/fish.fish DESTINATION share/fish/vendor_completions.d RENAME tacctl.fish)
install(FILES ${scripts}/zsh.sh DESTINATION share/zsh/vendor-completions RENAME _tacctl)
