tac_generated_dir(generated)
add_custom_command(
  OUTPUT ${generated}/litertlm_header_generated.h
  COMMAND ${FLATC} --no-warnings --cpp --scoped-enums --gen-mutable -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/litertlm_header.fbs
  DEPENDS litertlm_header.fbs)

add_library(tac_formats_bundle bundle.cc litertlm.cc ${generated}/litertlm_header_generated.h)
target_link_libraries(tac_formats_bundle PUBLIC tac_formats_tflite)
tac_use_precompiled_headers(tac_formats_bundle)
