add_library(tac_formats_onnx
  format.cc graph_writer.cc kept_fields.cc node_attributes.cc node_order.cc reader.cc scope.cc tensors.cc
  verifier.cc wire.cc writer.cc)
target_link_libraries(tac_formats_onnx PUBLIC tac_dialect_onnx tac_formats_common)
tac_use_precompiled_headers(tac_formats_onnx)
