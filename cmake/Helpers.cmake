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

# tac_embed_messages(TARGET OUTPUT PROTO TYPE FILE...) does the same for text protos of one type, in
# their binary form. Parsing the text at each start would take longer than a typical job.
function(tac_embed_messages target output proto type)
  tac_generated_dir(dir)
  set(encoded "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path STEM stem)
    set(binary ${dir}/${stem}.${type}.binpb)
    add_custom_command(
      OUTPUT ${binary}
      COMMAND ${PROTOC} -I ${PROJECT_SOURCE_DIR}/proto --encode=${type} ${proto}
              < ${path} > ${binary}
      DEPENDS ${path} ${PROJECT_SOURCE_DIR}/proto/${proto}
      VERBATIM)
    list(APPEND encoded ${binary})
  endforeach()
  tac_embed(${target} ${output} ${encoded})
endfunction()

# tac_link_for_fast_start(TARGET) is for a program that runs for milliseconds. Loading OpenSSL and
# libstdc++, and relocating them and the program, would take as long as its work. The server keeps
# the system's OpenSSL and a random address.
function(tac_link_for_fast_start target)
  if(NOT TAC_SANITIZE)
    set_target_properties(${target} PROPERTIES TAC_FAST_START ON)
    target_link_options(${target} PRIVATE -no-pie -static-libstdc++ -static-libgcc
      # Static initializers share pages, which keeps unused libraries from being paged in.
      LINKER:-z,keep-text-section-prefix
      # support/fast_start.cc has the replacement.
      LINKER:--wrap=_ZN6google8protobuf8internal20AddDescriptorsRunnerC1EPKNS1_15DescriptorTableE)
  endif()
endfunction()
