# tac_generated_dir(VAR) names the folder for the code that the current folder generates.
function(tac_generated_dir var)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR}
             OUTPUT_VARIABLE relative)
  file(MAKE_DIRECTORY ${TAC_GENERATED_DIR}/${relative})
  set(${var} ${TAC_GENERATED_DIR}/${relative} PARENT_SCOPE)
endfunction()

# tac_tablegen(TARGET SOURCE OUTPUT FLAG...) runs mlir-tblgen for TARGET, or llvm-tblgen for the
# one generator that only it has.
function(tac_tablegen target source output)
  set(tool ${MLIR_TBLGEN})
  if("-gen-searchable-tables" IN_LIST ARGN)
    set(tool ${LLVM_TBLGEN})
  endif()
  tac_generated_dir(dir)
  add_custom_command(
    OUTPUT ${dir}/${output}
    COMMAND ${tool} ${ARGN} -I ${PROJECT_SOURCE_DIR} -I ${LLVM_INCLUDE_DIRS}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} --write-if-changed
            -o ${dir}/${output} -d ${dir}/${output}.d
    DEPENDS ${source}
    DEPFILE ${dir}/${output}.d)
  target_sources(${target} PRIVATE ${dir}/${output})
endfunction()

# tac_embed(TARGET OUTPUT FILE...) writes one `{"stem", "bytes"sv},` line for each file.
function(tac_embed target output)
  tac_generated_dir(dir)
  add_custom_command(
    OUTPUT ${dir}/${output}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DOUTPUT=${dir}/${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${dir}/${output})
endfunction()
