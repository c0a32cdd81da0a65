# What `cmake --install` and the .deb hold.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/Notices.cmake)

set(data ${CMAKE_INSTALL_DATADIR}/tac)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/tac)

install(TARGETS tac-opt tac-runner tac-server tac-translate tacctl)
install(DIRECTORY hardware/profiles hardware/rules examples integrations/bazel DESTINATION ${data}
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY runtime DESTINATION ${data})
install(PROGRAMS scripts/build-android DESTINATION ${data}/scripts)
install(DIRECTORY proto/tac DESTINATION ${data}/proto)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN CMakeLists.txt EXCLUDE)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
tac_install_notices(${CMAKE_INSTALL_DOCDIR}/notices)

# The package's targets are written by hand: here they link gRPC's archives by their paths, and
# there they link whichever gRPC the user's program does.
install(TARGETS tac_client tac_proto tac_stubs ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/tac)
configure_file(client/client.h ${TAC_GENERATED_DIR}/tac/client.h COPYONLY)
install(DIRECTORY ${TAC_GENERATED_DIR}/tac DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
        FILES_MATCHING PATTERN *.h)
configure_package_config_file(cmake/tacConfig.cmake.in tacConfig.cmake
  INSTALL_DESTINATION ${config}
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(tacConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tacConfig.cmake ${PROJECT_BINARY_DIR}/tacConfigVersion.cmake
              integrations/cmake/TacPartition.cmake
        DESTINATION ${config})

# Never built here: this only gives clang-tidy the example's flags.
add_library(tac_client_example OBJECT EXCLUDE_FROM_ALL examples/client/predict.cc)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tac-partitioner)
set(CPACK_PACKAGE_CONTACT "The TAC project")
set(CPACK_PACKAGE_DESCRIPTION
    "Decides which ops of a model run on the CPU, GPU or DSP, by their predicted cost.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
# For the client library, and for `tacctl probe`.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libgrpc++-dev, libprotobuf-dev, libssl-dev, pkgconf, libvulkan1, ocl-icd-libopencl1")
include(CPack)
