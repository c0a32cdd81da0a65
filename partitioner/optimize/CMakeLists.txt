add_library(tac_optimize
  activation_fusion.cc arithmetic.cc cleanup_patterns.cc composite_inlining.cc drafts.cc edit.cc
  evaluation.cc folding_patterns.cc forecast.cc large_sums.cc layer_fusion.cc layout_chains.cc
  layout_regions.cc op_order.cc optimizer.cc repairs.cc simplifier.cc static_shapes.cc
  value_range.cc window_patterns.cc workspace.cc)
target_link_libraries(tac_optimize PUBLIC tac_planning PRIVATE MLIRTransformUtils)
tac_use_precompiled_headers(tac_optimize)
