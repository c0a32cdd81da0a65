# The files of the wheel, beside those of the Python package. The back end that pyproject.toml names
# runs this project, and the main one does not include it.
cmake_minimum_required(VERSION 3.25)
project(tac_wheel LANGUAGES NONE)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
# tac-opt is also tac-translate, when it is started under that name.
set(programs tac-opt tac-runner tac-server tacctl)
set(TAC_BUILD_DIR "" CACHE PATH "A finished release build to take the programs from")

if(NOT TAC_BUILD_DIR)
  set(TAC_BUILD_DIR ${PROJECT_BINARY_DIR}/tac)
  include(ExternalProject)
  ExternalProject_Add(tac
    SOURCE_DIR ${root}
    BINARY_DIR ${TAC_BUILD_DIR}
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -S <SOURCE_DIR> -B <BINARY_DIR> --preset release
                      --compile-no-warning-as-error
    BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR> --target ${programs} tac_runtime tac_stand_in
    BUILD_ALWAYS ON
    USES_TERMINAL_BUILD ON
    INSTALL_COMMAND "")
endif()

find_program(STRIP NAMES llvm-strip-22 strip REQUIRED)

# tac_install_stripped(FOLDER FILE...) takes the files from the build's bin/.
function(tac_install_stripped folder)
  foreach(name IN LISTS ARGN)
    install(PROGRAMS ${TAC_BUILD_DIR}/bin/${name} DESTINATION ${folder})
    install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
                    COMMAND [[${STRIP}]] \"\${CMAKE_INSTALL_PREFIX}/${folder}/${name}\")")
  endforeach()
endfunction()

set(package tac_partitioner)
tac_install_stripped(${package}/bin ${programs})
tac_install_stripped(${package}/lib libLiteRtGpuAccelerator.so libtac_runtime.so)
install(DIRECTORY ${root}/examples ${root}/runtime DESTINATION ${package}/data
        PATTERN __pycache__ EXCLUDE)
install(PROGRAMS ${root}/scripts/build-android DESTINATION ${package}/data/scripts)
install(FILES _tac_partitioner_launcher.py DESTINATION .)

include(${root}/cmake/Notices.cmake)
tac_install_notices(${package}/data/notices)
