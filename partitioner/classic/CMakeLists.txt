add_library(tac_classic alternatives.cc callee_constants.cc clusters.cc)
target_link_libraries(tac_classic PUBLIC tac_problem)
tac_use_precompiled_headers(tac_classic)
