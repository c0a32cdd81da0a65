# Also a project of its own, which needs only a C++20 compiler and the headers of nlohmann/json.
cmake_minimum_required(VERSION 3.22)
project(tac_runtime LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections)
  add_link_options(LINKER:--gc-sections)
endif()
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# Nothing here runs during an inference but the loop over a split's steps.
add_compile_options($<$<CONFIG:Release>:-Os>)

# A cross build must see these headers, but none of the others in /usr/include.
find_path(TAC_JSON_INCLUDE_DIR nlohmann/json.hpp PATHS /usr/include /usr/local/include
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(COPY ${TAC_JSON_INCLUDE_DIR}/nlohmann DESTINATION ${PROJECT_BINARY_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/..)

add_library(tac_following STATIC accelerator.cc following.cc stored_plan.cc)
target_link_libraries(tac_following PUBLIC ${CMAKE_DL_LIBS} $<$<BOOL:${ANDROID}>:log>)

add_library(tac_models STATIC compiled_model.cc manifest.cc split_model.cc)
target_link_libraries(tac_models PUBLIC tac_following)

add_library(tac_runtime SHARED tac_runtime.cc)
target_link_libraries(tac_runtime PRIVATE tac_models)
target_include_directories(tac_runtime INTERFACE ${PROJECT_SOURCE_DIR})

# LiteRT tries this name before those of its own GPU accelerators.
add_library(tac_stand_in MODULE stand_in.cc)
set_target_properties(tac_stand_in PROPERTIES OUTPUT_NAME LiteRtGpuAccelerator)
target_link_libraries(tac_stand_in PRIVATE tac_following)
# LiteRT closes it with each environment, but a delegate may still point into it.
target_link_options(tac_stand_in PRIVATE LINKER:-z,nodelete)

foreach(library tac_runtime tac_stand_in)
  target_link_options(${library} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/exports.map)
endforeach()

add_subdirectory(runner)
