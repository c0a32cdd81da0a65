add_library(tac_device lab.cc machine.cc op_costs.cc output_check.cc run_report.cc tuner.cc)
tac_embed(tac_device onnx_runner.inc ${CMAKE_CURRENT_SOURCE_DIR}/onnx_runner.py)
target_link_libraries(tac_device PUBLIC tac_partitioner)
tac_use_precompiled_headers(tac_device)
# tacctl starts it, and looks for it beside itself.
add_dependencies(tac_device tac-runner)
