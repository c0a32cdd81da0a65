add_library(tac_problem
  chip.cc constraints.cc extraction.cc filters.cc graph_regions.cc input_shapes.cc measured_costs.cc
  model_problem.cc named_dimensions.cc
  op_selection.cc pattern_set.cc signature_calls.cc state_groups.cc
  unwrappable_ops.cc)
target_link_libraries(tac_problem PUBLIC tac_rewrites tac_search PRIVATE deps::re2)
tac_use_precompiled_headers(tac_problem)
