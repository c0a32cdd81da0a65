# Libraries are linked from their archives: loading the shared LLVM, gRPC and Protobuf would take
# several times longer than partitioning a typical model.

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
foreach(library IN LISTS MLIR_EXPORTED_TARGETS MLIR_ALL_LIBS)
  if(TARGET ${library})
    get_target_property(needs ${library} INTERFACE_LINK_LIBRARIES)
    if(needs)
      list(TRANSFORM needs REPLACE "^LLVM$" LLVMSupport)
      set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${needs}")
    endif()
  endif()
endforeach()

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_program(PROTOC protoc REQUIRED)
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)
find_program(FLATC flatc REQUIRED)
find_program(GLSLC glslc REQUIRED)
find_program(LLVM_TBLGEN llvm-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(MLIR_TBLGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

# tac_import_archives(TARGET NAME...) makes TARGET stand for the archives libNAME.a.
function(tac_import_archives target)
  add_library(${target} INTERFACE IMPORTED)
  foreach(name IN LISTS ARGN)
    find_library(ARCHIVE_${name} lib${name}.a REQUIRED)
    target_link_libraries(${target} INTERFACE ${ARCHIVE_${name}})
  endforeach()
endfunction()

# Abseil's CMake package names only its shared libraries. lld takes archives in any order.
find_library(ABSEIL_BASE libabsl_base.a REQUIRED)
cmake_path(GET ABSEIL_BASE PARENT_PATH abseil_dir)
file(GLOB abseil_archives ${abseil_dir}/libabsl_*.a)
add_library(deps::abseil INTERFACE IMPORTED)
target_link_libraries(deps::abseil INTERFACE ${abseil_archives} Threads::Threads)

tac_import_archives(deps::protobuf protobuf)
tac_import_archives(deps::flatbuffers flatbuffers)
tac_import_archives(deps::re2 re2)
tac_import_archives(deps::csv csv)
tac_import_archives(deps::grpc grpc++ grpc gpr upb address_sorting cares)
tac_import_archives(deps::openssl ssl crypto)
target_link_libraries(deps::grpc INTERFACE deps::abseil deps::protobuf deps::re2 ZLIB::ZLIB
  $<IF:$<BOOL:$<TARGET_PROPERTY:TAC_FAST_START>>,deps::openssl,OpenSSL::SSL>)
tac_import_archives(deps::grpc_reflection grpc++_reflection)
tac_import_archives(deps::hiredis hiredis)
tac_import_archives(deps::seccomp seccomp)

# Debian has only the shared libraries. Only the server links them.
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)
find_library(PROMETHEUS_PULL prometheus-cpp-pull REQUIRED)
find_library(CIVETWEB civetweb REQUIRED)
find_library(CIVETWEB_CPP civetweb-cpp REQUIRED)
add_library(deps::prometheus INTERFACE IMPORTED)
target_link_libraries(deps::prometheus INTERFACE
  ${PROMETHEUS_PULL} ${PROMETHEUS_CORE} ${CIVETWEB_CPP} ${CIVETWEB})
