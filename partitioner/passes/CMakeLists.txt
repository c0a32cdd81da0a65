# A library of its own, so that only tac-opt links MLIR's pass manager.
add_library(tac_passes classic_passes.cc passes.cc rewrite_pass.cc)
tac_tablegen(tac_passes passes.td passes.h.inc -gen-pass-decls -name Tac)
target_link_libraries(tac_passes PUBLIC tac_partitioner MLIRPass)
tac_use_precompiled_headers(tac_passes)
