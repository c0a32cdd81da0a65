add_library(tac_calibration
  benchmark_report.cc fit.cc measurement_table.cc onnx_profile.cc prior.cc probe_fit.cc
  regression.cc report_devices.cc)
target_link_libraries(tac_calibration PUBLIC tac_cost_models PRIVATE deps::csv Eigen3::Eigen)
tac_use_precompiled_headers(tac_calibration)
tac_embed(tac_calibration xnnpack_hosts.inc
  ${CMAKE_CURRENT_SOURCE_DIR}/xnnpack_slow_int8.textproto
  ${CMAKE_CURRENT_SOURCE_DIR}/xnnpack_fast_int8.textproto)
# Without inlining, Eigen makes a fit take minutes.
set_source_files_properties(regression.cc PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
