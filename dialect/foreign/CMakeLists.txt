add_library(tac_dialect_foreign
  attribute_syntax.cc decomposer.cc decomposition.cc dialects.cc elementwise.cc movement.cc
  onnx_layers.cc op_attributes.cc products.cc region_syntax.cc short_syntax.cc tf_executor.cc
  vhlo.cc windows.cc)
target_link_libraries(tac_dialect_foreign PUBLIC tac_dialect)
tac_use_precompiled_headers(tac_dialect_foreign mlir)
