add_library(tac_commands
  batch.cc batch_files.cc commands.cc compare.cc diff.cc exit_status.cc external_files.cc flag_values.cc gates.cc
  job_files.cc job_options.cc plan_json.cc profile_commands.cc results_table.cc runner.cc summary.cc)
target_sources(tac_commands PRIVATE device_commands.cc verification.cc)
target_link_libraries(tac_commands PUBLIC tac_client tac_device tac_report tac_worker)
tac_use_precompiled_headers(tac_commands)

add_subdirectory(flags)
add_subdirectory(main)

set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/completion)
install(FILES ${scripts}/bash.sh DESTINATION share/bash-completion/completions RENAME tacctl)
install(FILES ${scripts}/fish.fish DESTINATION share/fish/vendor_completions.d RENAME tacctl.fish)
install(FILES ${scripts}/zsh.sh DESTINATION share/zsh/vendor-completions RENAME _tacctl)
