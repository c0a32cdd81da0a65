add_library(tac_explain
  choices.cc explain.cc fixes.cc followers.cc layout.cc losses.cc overflow.cc
  sensitivity.cc sources.cc)
target_link_libraries(tac_explain PUBLIC tac_formats tac_optimize PRIVATE deps::re2)
tac_use_precompiled_headers(tac_explain)
