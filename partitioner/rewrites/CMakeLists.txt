add_library(tac_rewrites
  apply.cc arithmetic_patterns.cc array.cc builders.cc catalogue.cc gather_patterns.cc
  layer_patterns.cc movement_patterns.cc operand_patterns.cc operands.cc product_patterns.cc
  rank_patterns.cc reduction_patterns.cc replacement.cc rewrite_finder.cc)
target_link_libraries(tac_rewrites PUBLIC tac_cost_models tac_outlining)
tac_use_precompiled_headers(tac_rewrites)
