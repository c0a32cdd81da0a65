# Only scripts/lint builds this, and installs Clang's headers for it. clang-tidy supplies its symbols.
add_library(tac_tidy_scope MODULE EXCLUDE_FROM_ALL tidy_scope.cc)
target_compile_options(tac_tidy_scope PRIVATE -O0)
