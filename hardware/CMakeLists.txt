add_library(tac_hardware
  conditions.cc inheritance.cc profile.cc profile_check.cc support_rules.cc
  expression_evaluator.cc expression_parser.cc)
file(GLOB profiles CONFIGURE_DEPENDS profiles/*.textproto)
tac_embed(tac_hardware builtin_profiles.inc ${profiles})
file(GLOB rule_sets CONFIGURE_DEPENDS rules/*.textproto)
tac_embed(tac_hardware builtin_rule_sets.inc ${rule_sets})
target_link_libraries(tac_hardware PUBLIC tac_dialect_analysis tac_proto)
tac_use_precompiled_headers(tac_hardware)

add_subdirectory(probe)
