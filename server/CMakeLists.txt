add_library(tac_service
  cache_key.cc call.cc dispatcher.cc embedded_cache.cc errors.cc log.cc metrics.cc redis_cache.cc
  result.cc sandbox.cc scratch_file.cc service.cc settings.cc spare_files.cc submission.cc upload.cc warm_context.cc
  watchdog.cc worker.cc worker_channel.cc worker_main.cc worker_pool.cc)
set_source_files_properties(cache_key.cc main.cc PROPERTIES
  COMPILE_DEFINITIONS TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tac_service
  PUBLIC tac_client tac_partitioner deps::prometheus PRIVATE deps::hiredis deps::seccomp)

add_executable(tac-server listener.cc main.cc)
target_link_libraries(tac-server PRIVATE tac_service deps::grpc_reflection)
