cmake_minimum_required(VERSION 3.25)
project(tac VERSION 0.1.0 DESCRIPTION "Target-aware model partitioner" LANGUAGES C CXX)

option(TAC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    # std::stable_sort of libstdc++ 12 calls a function that it deprecates.
                    -Wno-deprecated-declarations
                    -ffunction-sections -fdata-sections
                    # Fused multiply-adds would make plans differ from one machine to the next.
                    -ffp-contract=off)
add_link_options(-fuse-ld=lld LINKER:--gc-sections LINKER:--as-needed)
if(TAC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include_directories(${PROJECT_SOURCE_DIR})
# Generated code is included as system code, so that it raises no warnings.
set(TAC_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
include_directories(SYSTEM ${TAC_GENERATED_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Helpers.cmake)
include(cmake/Precompiled.cmake)

# Each folder may use only those above it.
add_subdirectory(proto)
add_subdirectory(support)
add_subdirectory(dialect)
add_subdirectory(formats)
add_subdirectory(hardware)
add_subdirectory(cost_models)
add_subdirectory(partitioner)
add_subdirectory(worker)
add_subdirectory(runtime)
add_subdirectory(device)
add_subdirectory(client)
add_subdirectory(server)
add_subdirectory(tools)
add_subdirectory(benchmarks)

enable_testing()
add_subdirectory(tests)
add_subdirectory(docs)

include(cmake/Package.cmake)
