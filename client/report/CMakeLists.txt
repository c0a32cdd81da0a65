# Views of plans and explanations. They need only the messages.
add_library(tac_report
  device_run.cc graphviz.cc html.cc optimization.cc overlay.cc plan_diff.cc plan_totals.cc terminal.cc)
target_link_libraries(tac_report PUBLIC tac_proto tac_support)
tac_use_precompiled_headers(tac_report)
tac_embed(tac_report page.inc
  ${CMAKE_CURRENT_SOURCE_DIR}/page.html ${CMAKE_CURRENT_SOURCE_DIR}/style.css
  ${CMAKE_CURRENT_SOURCE_DIR}/layers.js ${CMAKE_CURRENT_SOURCE_DIR}/script.js)
