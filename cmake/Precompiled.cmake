# Headers take most of the time to compile a file, so targets share sets of precompiled ones. Only
# system and generated headers belong here: scripts/lint does not look into a precompiled header.

file(CONFIGURE OUTPUT ${TAC_GENERATED_DIR}/precompiled.cc CONTENT "")

# tac_precompile_headers(SET HEADER...)
function(tac_precompile_headers set)
  add_library(tac_precompiled_${set} OBJECT ${TAC_GENERATED_DIR}/precompiled.cc)
  target_precompile_headers(tac_precompiled_${set} PRIVATE ${ARGN})
  # An upgraded package's headers keep their old dates. Ninja would then keep the precompiled
  # header, and Clang would refuse it.
  target_compile_options(tac_precompiled_${set} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endfunction()

# tac_use_precompiled_headers(TARGET [SET]), by default with the set `messages`.
function(tac_use_precompiled_headers target)
  set(sets ${ARGN} messages)
  list(GET sets 0 set)
  target_precompile_headers(${target} REUSE_FROM tac_precompiled_${set})
  if(set STREQUAL tests)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

# For the dialect, which a change to proto/ should not rebuild.
set(mlir_headers
  <absl/status/statusor.h> <llvm/ADT/MapVector.h> <llvm/ADT/SetVector.h> <llvm/ADT/StringExtras.h>
  <llvm/Support/FormatVariadic.h> <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/Quant/IR/QuantTypes.h> <mlir/IR/Builders.h> <mlir/IR/BuiltinOps.h>
  <mlir/IR/DialectImplementation.h> <mlir/IR/DialectResourceBlobManager.h> <mlir/IR/IRMapping.h>
  <mlir/IR/TypeUtilities.h> <mlir/Pass/Pass.h>)
tac_precompile_headers(mlir ${mlir_headers})

set(message_headers ${mlir_headers}
  <chrono> <filesystem> <llvm/Support/FileSystem.h> <llvm/Support/JSON.h> <numeric> <span>
  <stop_token> <tac/v1/explanation.pb.h> <tac/v1/job.pb.h> <tac/v1/manifest.pb.h>
  <tac/v1/problem.pb.h> <tac/v1/service.pb.h>)
tac_precompile_headers(messages ${message_headers})
add_dependencies(tac_precompiled_messages tac_proto)

# The search does not link MLIR.
tac_precompile_headers(search
  <absl/status/statusor.h> <chrono> <llvm/ADT/STLExtras.h> <llvm/Support/FormatVariadic.h> <numeric>
  <span> <stop_token> <tac/v1/plan.pb.h> <tac/v1/problem.pb.h>)
add_dependencies(tac_precompiled_search tac_proto)

# For tests that compute little themselves. Optimizing them takes longer than running them.
tac_precompile_headers(tests ${message_headers} <gmock/gmock.h> <gtest/gtest.h> <random>)
target_compile_options(tac_precompiled_tests PRIVATE -O0)
target_link_libraries(tac_precompiled_tests PRIVATE GTest::gmock)
add_dependencies(tac_precompiled_tests tac_proto)
