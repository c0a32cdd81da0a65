add_library(tac_dialect
  attributes.cc call_graph.cc context.cc element_type.cc inlining.cc model_facts.cc
  op_semantics.cc op_types.cc op_version.cc op_view.cc preparation.cc
  shape_inference.cc signatures.cc tfl_dialect.cc tfl_op_classes.cc tfl_ops.cc trip_count.cc
  value_inference.cc
  foreign/attribute_forms.cc foreign/dialects.cc foreign/elementwise.cc foreign/islands.cc
  foreign/movement.cc foreign/op_table.cc foreign/products.cc foreign/region_forms.cc
  foreign/short_forms.cc foreign/translation.cc foreign/vhlo.cc foreign/windows.cc)
tac_tablegen(tac_dialect tfl_base.td tfl_dialect.h.inc -gen-dialect-decls)
tac_tablegen(tac_dialect tfl_base.td tfl_dialect.cc.inc -gen-dialect-defs)
tac_tablegen(tac_dialect tfl_base.td tfl_enums.h.inc -gen-enum-decls)
tac_tablegen(tac_dialect tfl_base.td tfl_enums.cc.inc -gen-enum-defs)
tac_tablegen(tac_dialect tfl_base.td tfl_attrs.h.inc -gen-attrdef-decls)
tac_tablegen(tac_dialect tfl_base.td tfl_attrs.cc.inc -gen-attrdef-defs)
tac_tablegen(tac_dialect tfl_base.td tfl_types.h.inc -gen-typedef-decls -typedefs-dialect=tfl)
tac_tablegen(tac_dialect tfl_base.td tfl_types.cc.inc -gen-typedef-defs -typedefs-dialect=tfl)
tac_tablegen(tac_dialect tfl_ops.td tfl_ops.h.inc -gen-op-decls)
tac_tablegen(tac_dialect tfl_ops.td tfl_ops.cc.inc -gen-op-defs)
target_link_libraries(tac_dialect PUBLIC
  tac_support MLIRArithDialect MLIRFuncDialect MLIRIR MLIRQuantDialect)
tac_use_precompiled_headers(tac_dialect)
