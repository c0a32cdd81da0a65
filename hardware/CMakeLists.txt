add_library(tac_hardware
  conditions.cc inheritance.cc onnx_runtime.cc profile.cc profile_check.cc support_rules.cc
  expression_evaluator.cc expression_parser.cc)
file(GLOB profiles CONFIGURE_DEPENDS profiles/*.textproto)
tac_embed_messages(tac_hardware builtin_profiles.inc tac/v1/profile.proto tac.v1.Profile
                   ${profiles})
file(GLOB rule_sets CONFIGURE_DEPENDS rules/*.textproto)
tac_embed_messages(tac_hardware builtin_rule_sets.inc tac/v1/profile.proto tac.v1.SupportRules
                   ${rule_sets})
target_link_libraries(tac_hardware PUBLIC tac_dialect_analysis tac_proto)
tac_use_precompiled_headers(tac_hardware)

add_subdirectory(probe)
