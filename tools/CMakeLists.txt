add_executable(tac-opt tac_opt.cc)
target_link_libraries(tac-opt PRIVATE tac_passes tac_worker MLIROptLib LLVMRemarks)
tac_use_precompiled_headers(tac-opt)

add_executable(tac-translate tac_translate.cc)
target_compile_definitions(tac-translate PRIVATE TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tac-translate PRIVATE tac_worker)
tac_link_for_fast_start(tac-translate)
tac_use_precompiled_headers(tac-translate)
