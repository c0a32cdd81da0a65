# Each folder may use only those above it.
add_subdirectory(search)
add_subdirectory(outlining)
add_subdirectory(rewrites)
add_subdirectory(problem)
add_subdirectory(planning)
add_subdirectory(optimize)
add_subdirectory(apply)
add_subdirectory(deploy)
add_subdirectory(explain)
add_subdirectory(classic)
add_subdirectory(calibration)

add_library(tac_partitioner job.cc job_limits.cc job_optimization.cc job_outputs.cc options.cc)
target_link_libraries(tac_partitioner PUBLIC tac_classic tac_deploy tac_explain tac_observations)
tac_use_precompiled_headers(tac_partitioner)

add_subdirectory(passes)
