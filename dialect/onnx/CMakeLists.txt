add_library(tac_dialect_onnx
  control_rules.cc elementwise_rules.cc indexing_rules.cc inference.cc ir.cc layer_rules.cc node.cc
  qdq_groups.cc shape_rules.cc tensor.cc window_rules.cc)
target_link_libraries(tac_dialect_onnx PUBLIC tac_dialect)
tac_use_precompiled_headers(tac_dialect_onnx mlir)
