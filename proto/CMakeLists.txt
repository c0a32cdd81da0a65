file(GLOB_RECURSE protos RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.proto)
set(sources "")
foreach(proto IN LISTS protos)
  string(REPLACE .proto .pb generated ${TAC_GENERATED_DIR}/${proto})
  add_custom_command(
    OUTPUT ${generated}.cc ${generated}.h
    COMMAND ${PROTOC} -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${TAC_GENERATED_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${proto}
    DEPENDS ${proto})
  list(APPEND sources ${generated}.cc)
endforeach()

set(stubs ${TAC_GENERATED_DIR}/tac/v1/service.grpc.pb)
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
