add_library(tac_client client.cc)
target_link_libraries(tac_client PUBLIC tac_stubs)

add_subdirectory(tacctl)
