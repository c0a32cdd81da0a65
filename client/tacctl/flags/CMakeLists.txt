add_library(tac_flags
  command_line.cc completion.cc device_commands.cc job_commands.cc plan_commands.cc
  profile_commands.cc shared_flags.cc)
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tac_flags PUBLIC tac_commands)
# CLI11 is all headers, slow to compile, and runs for microseconds.
target_compile_options(tac_flags PRIVATE -O1)
tac_precompile_headers(flags <CLI/CLI.hpp> <llvm/Support/FormatVariadic.h> <tac/v1/job.pb.h>)
target_compile_options(tac_precompiled_flags PRIVATE -O1)
add_dependencies(tac_precompiled_flags tac_proto)
tac_use_precompiled_headers(tac_flags flags)

set(scripts ${PROJECT_SOURCE_DIR}/client/tacctl/completion)
tac_embed(tac_flags completion.inc ${scripts}/bash.sh ${scripts}/fish.fish ${scripts}/zsh.sh)
