set(messages constraints job manifest plan problem profile service)
list(TRANSFORM messages PREPEND tac/v1/)
list(APPEND messages litert/profiling)
list(TRANSFORM messages REPLACE "(.+)" "${CMAKE_CURRENT_SOURCE_DIR}/\\1.proto" OUTPUT_VARIABLE protos)
list(TRANSFORM messages REPLACE "(.+)" "${TAC_GENERATED_DIR}/\\1.pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM messages REPLACE "(.+)" "${TAC_GENERATED_DIR}/\\1.pb.h" OUTPUT_VARIABLE headers)
set(stubs ${TAC_GENERATED_DIR}/tac/v1/service.grpc.pb)

add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND ${PROTOC} -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${TAC_GENERATED_DIR} ${protos}
  DEPENDS ${protos})
add_custom_command(
  OUTPUT ${stubs}.cc ${stubs}.h
  COMMAND ${PROTOC} -I ${CMAKE_CURRENT_SOURCE_DIR} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN}
          --grpc_out=${TAC_GENERATED_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/tac/v1/service.proto
  DEPENDS tac/v1/service.proto)

add_library(tac_proto ${sources})
target_compile_options(tac_proto PRIVATE -w)
target_link_libraries(tac_proto PUBLIC deps::protobuf)

add_library(tac_stubs ${stubs}.cc)
target_compile_options(tac_stubs PRIVATE -w)
target_link_libraries(tac_stubs PUBLIC tac_proto deps::grpc)
