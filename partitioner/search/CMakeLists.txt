add_library(tac_search
  baselines.cc beam_search.cc cutting.cc delegate_advice.cc epochs.cc expansion.cc frontier.cc
  graph_program.cc lagrangian.cc limit_encoding.cc limit_excess.cc limit_tracker.cc linear_bound.cc
  linear_program.cc local_search.cc messages.cc op_moves.cc partition_moves.cc portfolio.cc
  pruning.cc relaxation.cc solver.cc topology.cc verifier.cc visit_order.cc)
target_link_libraries(tac_search PUBLIC tac_proto tac_support)
tac_use_precompiled_headers(tac_search search)
