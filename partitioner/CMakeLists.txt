add_subdirectory(search)

add_library(tac_partitioner
  job.cc job_limits.cc observations.cc options.cc placement.cc
  deploy/boundaries.cc deploy/composites.cc deploy/split.cc deploy/stored_plan.cc
  deploy/workpiece.cc
  passes/annotate.cc passes/outline.cc passes/piece.cc
  problem/assumptions.cc problem/bare_ops.cc problem/extraction.cc problem/restrictions.cc
  problem/sites.cc problem/state_groups.cc)
target_link_libraries(tac_partitioner PUBLIC tac_cost_models tac_formats tac_search PRIVATE deps::re2)
tac_use_precompiled_headers(tac_partitioner)

add_subdirectory(passes)
