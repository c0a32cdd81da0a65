add_executable(tacctl main.cc persistent_worker.cc)
target_link_libraries(tacctl PRIVATE tac_flags)
tac_link_for_fast_start(tacctl)
# scripts/order-functions writes this. With these functions together, a job touches fewer pages.
set(order ${CMAKE_CURRENT_SOURCE_DIR}/function_order.txt)
target_link_options(tacctl PRIVATE
  LINKER:--symbol-ordering-file=${order} LINKER:--no-warn-symbol-ordering)
set_target_properties(tacctl PROPERTIES LINK_DEPENDS ${order})
tac_use_precompiled_headers(tacctl)
