add_library(tac_planning
  assumptions.cc bare_problem.cc budgeted_solver.cc caveats.cc delegate_faults.cc given_plan.cc
  model_plan.cc peak_memory.cc plan_message.cc pooling_indices.cc predictions.cc simplest_plan.cc
  stock_following.cc strategies.cc)
target_link_libraries(tac_planning PUBLIC tac_problem)
tac_use_precompiled_headers(tac_planning)
