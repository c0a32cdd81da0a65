add_subdirectory(search)

tac_generated_dir(generated)
add_custom_command(
  OUTPUT ${generated}/runtime_metadata_generated.h
  COMMAND ${FLATC} --cpp -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/deploy/runtime_metadata.fbs
  DEPENDS deploy/runtime_metadata.fbs)

add_library(tac_partitioner
  job.cc job_limits.cc observations.cc options.cc placement.cc
  classic/alternatives.cc classic/callee_constants.cc classic/clusters.cc
  deploy/boundaries.cc deploy/composites.cc deploy/runtime_metadata.cc deploy/split.cc
  deploy/stored_plan.cc deploy/workpiece.cc ${generated}/runtime_metadata_generated.h
  passes/annotate.cc passes/markers.cc passes/outline.cc passes/piece.cc passes/reorder.cc
  problem/assumptions.cc problem/bare_ops.cc problem/caveats.cc problem/extraction.cc problem/filters.cc
  problem/input_shapes.cc problem/op_selection.cc problem/restrictions.cc problem/sites.cc
  problem/state_groups.cc
  rewrites/apply.cc rewrites/arithmetic_patterns.cc rewrites/catalogue.cc rewrites/forms.cc
  rewrites/movement_patterns.cc rewrites/operands.cc rewrites/rank_patterns.cc
  rewrites/replacement.cc)
target_link_libraries(tac_partitioner PUBLIC
  tac_cost_models tac_dialect_transforms tac_formats tac_search PRIVATE deps::re2)
tac_use_precompiled_headers(tac_partitioner)

add_subdirectory(explain)
add_subdirectory(passes)
