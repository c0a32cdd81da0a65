add_library(tac_dialect
  attributes.cc call_graph.cc constant_data.cc diagnostics.cc element_type.cc inference_type.cc
  op_info.cc op_semantics.cc op_version.cc op_view.cc shape_inference.cc signatures.cc
  tfl_dialect.cc tfl_op_classes.cc tfl_ops.cc value_inference.cc vhlo_text.cc)
tac_tablegen(tac_dialect op_kinds.td op_kinds.inc -gen-searchable-tables)
tac_tablegen(tac_dialect op_tables.td op_tables.inc -gen-searchable-tables)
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
tac_use_precompiled_headers(tac_dialect mlir)

add_subdirectory(foreign)
add_subdirectory(onnx)
add_subdirectory(analysis)
add_subdirectory(transforms)
