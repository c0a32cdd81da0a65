# tac_partition(<target> [ALL] MODEL <file>
#               [OUTPUT <file>] [PLAN <file>] [REPORT <file>] [SIGNATURES <file>]
#               [COMPOSITES <file>] [SPLIT <folder>]
#               [PROFILE <name or file>] [DEVICES <name>...] [CONSTRAINTS <file>]
#               [FLAGS <word>...] [DEPENDS <file or target>...])
#
# Adds a target that runs `tacctl partition` whenever an input or tacctl changes. Relative inputs are
# in the current source folder, and relative outputs in the current binary folder. The program is
# the target tac::tacctl if there is one, and else TAC_TACCTL, which is looked for on the PATH.
include_guard(GLOBAL)

function(tac_partition target)
  set(files OUTPUT PLAN REPORT SIGNATURES COMPOSITES SPLIT)
  cmake_parse_arguments(PARSE_ARGV 1 arg ALL "MODEL;PROFILE;CONSTRAINTS;${files}"
                        "DEVICES;FLAGS;DEPENDS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tac_partition(${target}): unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_MODEL)
    message(FATAL_ERROR "tac_partition(${target}): MODEL is missing")
  endif()
  if(TARGET tac::tacctl)
    set(program tac::tacctl)
  else()
    find_program(TAC_TACCTL tacctl REQUIRED)
    set(program "${TAC_TACCTL}")
  endif()

  get_filename_component(model "${arg_MODEL}" ABSOLUTE)
  set(inputs "${model}")
  set(flags "")
  foreach(kind PROFILE CONSTRAINTS)
    if(NOT DEFINED arg_${kind})
      continue()
    endif()
    set(value "${arg_${kind}}")
    # As in tacctl, a profile with a folder or an extension is a file.
    if(kind STREQUAL "CONSTRAINTS" OR value MATCHES "[./]")
      get_filename_component(value "${value}" ABSOLUTE)
      list(APPEND inputs "${value}")
    endif()
    string(TOLOWER "--${kind}" flag)
    list(APPEND flags ${flag} "${value}")
  endforeach()
  foreach(device IN LISTS arg_DEVICES)
    list(APPEND flags --devices "${device}")
  endforeach()

  set(outputs "")
  foreach(kind IN LISTS files)
    if(NOT DEFINED arg_${kind})
      continue()
    endif()
    get_filename_component(path "${arg_${kind}}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    string(TOLOWER "--${kind}" flag)
    list(APPEND flags ${flag} "${path}")
    if(kind STREQUAL "SPLIT")
      string(APPEND path /manifest.json)
    endif()
    list(APPEND outputs "${path}")
  endforeach()
  if(outputs STREQUAL "")
    list(JOIN files ", " names)
    message(FATAL_ERROR "tac_partition(${target}): name at least one of ${names}")
  endif()

  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${program}" partition "${model}" --quiet ${flags} ${arg_FLAGS}
    DEPENDS "${program}" ${inputs} ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Partitioning ${arg_MODEL}"
    VERBATIM)
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(${target} ${all} DEPENDS ${outputs})
endfunction()
