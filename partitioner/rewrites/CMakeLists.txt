add_library(tac_rewrites
  apply.cc arithmetic_patterns.cc catalogue.cc movement_patterns.cc operands.cc rank_patterns.cc
  replacement.cc rewrite_finder.cc)
target_link_libraries(tac_rewrites PUBLIC tac_cost_models tac_outlining)
tac_use_precompiled_headers(tac_rewrites)
