add_library(tac_service service.cc upload.cc)
target_link_libraries(tac_service PUBLIC tac_partitioner tac_stubs)
tac_use_precompiled_headers(tac_service)

add_executable(tac-server main.cc)
target_compile_definitions(tac-server PRIVATE TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tac-server PRIVATE tac_service deps::grpc_reflection)
