add_library(tac_search
  baselines.cc delegate_advice.cc expansion.cc frontier.cc limit_ledger.cc limit_words.cc
  messages.cc pruning.cc relaxation.cc solver.cc sweep.cc sweep_order.cc topology.cc verifier.cc)
target_link_libraries(tac_search PUBLIC tac_proto tac_support)
