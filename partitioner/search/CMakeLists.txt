add_library(tac_search
  baselines.cc beam_search.cc delegate_advice.cc expansion.cc frontier.cc limit_encoding.cc
  limit_tracker.cc messages.cc pruning.cc relaxation.cc solver.cc topology.cc verifier.cc
  visit_order.cc)
target_link_libraries(tac_search PUBLIC tac_proto tac_support)
tac_use_precompiled_headers(tac_search search)
