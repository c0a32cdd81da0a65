add_library(tac_cost_models
  arithmetic_count.cc device_model.cc work.cc
  calibration/benchmark_report.cc calibration/fit.cc calibration/measurement_table.cc
  calibration/probe_fit.cc calibration/regression.cc calibration/report_devices.cc)
tac_embed(tac_cost_models xnnpack_host.inc
          ${CMAKE_CURRENT_SOURCE_DIR}/calibration/xnnpack_host.textproto)
target_link_libraries(tac_cost_models PUBLIC tac_hardware PRIVATE deps::csv Eigen3::Eigen)
tac_use_precompiled_headers(tac_cost_models)
