# Installed for other programs, so it needs only the messages, gRPC and what gRPC needs.
add_library(tac_client client.cc protocol.cc replicas.cc)
target_link_libraries(tac_client PUBLIC tac_stubs)

add_subdirectory(report)
add_subdirectory(tacctl)
