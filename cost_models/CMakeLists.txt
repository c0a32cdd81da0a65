add_library(tac_cost_models arithmetic_count.cc device_model.cc error_range.cc target.cc tiling.cc
  work.cc)
target_link_libraries(tac_cost_models PUBLIC tac_hardware)
tac_use_precompiled_headers(tac_cost_models)

add_subdirectory(calibration)
