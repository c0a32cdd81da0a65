tac_generated_dir(generated)
add_custom_command(
  OUTPUT ${generated}/runtime_metadata_generated.h
  COMMAND ${FLATC} --cpp -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/runtime_metadata.fbs
  DEPENDS runtime_metadata.fbs)

add_library(tac_deploy
  annotations.cc boundaries.cc composites.cc runtime_metadata.cc split.cc stock_advice.cc
  stored_plan.cc written_problem.cc ${generated}/runtime_metadata_generated.h)
target_link_libraries(tac_deploy PUBLIC tac_apply tac_formats)
tac_use_precompiled_headers(tac_deploy)
