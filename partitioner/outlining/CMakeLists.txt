add_library(tac_outlining annotate.cc markers.cc outline.cc partition.cc reorder.cc)
target_link_libraries(tac_outlining PUBLIC tac_dialect_analysis tac_dialect_transforms)
tac_use_precompiled_headers(tac_outlining)
