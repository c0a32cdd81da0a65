add_executable(tac-opt tac_opt.cc)
target_link_libraries(tac-opt PRIVATE tac_passes MLIROptLib LLVMRemarks)
