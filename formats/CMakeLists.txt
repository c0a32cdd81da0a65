add_subdirectory(common)
add_subdirectory(mlir)
add_subdirectory(onnx)
add_subdirectory(tflite)
add_subdirectory(bundle)

add_library(tac_formats context.cc model_io.cc registry.cc unsupported_formats.cc)
target_link_libraries(tac_formats PUBLIC
  tac_formats_bundle tac_formats_mlir tac_formats_onnx tac_formats_tflite)
tac_use_precompiled_headers(tac_formats)
