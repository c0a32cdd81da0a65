tac_generated_dir(generated)
foreach(precision IN ITEMS float half)
  string(TOUPPER ${precision} macro)
  add_custom_command(
    OUTPUT ${generated}/${precision}.spv
    COMMAND ${GLSLC} --target-env=vulkan1.1 -O -D${macro} ${CMAKE_CURRENT_SOURCE_DIR}/kernels.comp
            -o ${generated}/${precision}.spv
    DEPENDS kernels.comp)
endforeach()

# Both loaders are opened at run time, so that nothing else needs them.
add_library(tac_probe opencl.cc probe.cc vulkan.cc)
tac_embed(tac_probe spirv.inc ${generated}/float.spv ${generated}/half.spv)
tac_embed(tac_probe opencl_source.inc ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl)
target_link_libraries(tac_probe PUBLIC tac_support ${CMAKE_DL_LIBS})
target_link_libraries(tac_hardware PUBLIC tac_probe)
