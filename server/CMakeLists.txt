add_library(tac_service
  cache_key.cc call.cc dispatcher.cc embedded_cache.cc errors.cc job_queue.cc log.cc metrics.cc
  redis_cache.cc redis_connection.cc result.cc scratch_space.cc service.cc settings.cc submission.cc
  upload.cc watchdog.cc)
set_source_files_properties(cache_key.cc main.cc PROPERTIES
  COMPILE_DEFINITIONS TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tac_service PUBLIC tac_client tac_worker deps::prometheus PRIVATE deps::hiredis)
tac_use_precompiled_headers(tac_service)

add_executable(tac-server acceptor.cc listener.cc main.cc monitoring.cc tls_check.cc)
target_link_libraries(tac-server PRIVATE tac_service deps::grpc_reflection)
tac_use_precompiled_headers(tac-server)
