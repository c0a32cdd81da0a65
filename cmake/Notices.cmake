# tac_install_notices(FOLDER) installs the notices of the libraries that the programs contain, as
# Debian states them.
function(tac_install_notices folder)
  foreach(library
      libabsl-dev libc-ares-dev libcivetweb1 libcli11-dev libcsv-dev libeigen3-dev
      libflatbuffers-dev libgrpc-dev libhiredis-dev libmlir-22-dev libprotobuf-dev libre2-dev
      libseccomp-dev libssl-dev libstdc++6 libzstd-dev nlohmann-json3-dev prometheus-cpp-dev)
    install(FILES /usr/share/doc/${library}/copyright DESTINATION ${folder} RENAME ${library}.txt
            OPTIONAL)
  endforeach()
endfunction()
