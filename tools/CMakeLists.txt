add_library(tac_translate tac_translate.cc)
target_compile_definitions(tac_translate PRIVATE TAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(tac_translate PRIVATE tac_worker)
tac_use_precompiled_headers(tac_translate)

add_executable(tac-translate tac_translate_main.cc)
target_link_libraries(tac-translate PRIVATE tac_translate)
tac_link_for_fast_start(tac-translate)

add_executable(tac-opt tac_opt.cc)
target_link_libraries(tac-opt PRIVATE tac_passes tac_translate tac_worker MLIROptLib LLVMRemarks)
tac_use_precompiled_headers(tac-opt)
