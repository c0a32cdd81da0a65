// The C++ tables that follow from the ops' declarations. A table's fields are in the order of the
// members of its struct, which is in the file that the comment names.

include "dialect/op_kinds.td"

class OpTable<string row, list<string> columns> : GenericTable {
  let FilterClass = "OpDeclaration";
  let CppTypeName = row;
  let Fields = !listconcat(["cppKind"], columns);
  string TypeOf_cppKind = "code";
}

// op_info.h
def opInfoRows : OpTable<"OpInfo", [
    "declaredName", "cppDataOperand", "cppWeightOperands", "cppBiasOperands", "cppShapeOperands",
    "cppStateOperands", "isLiteral", "isControlFlow", "isLoop", "isScope", "isCall", "isCustom",
    "hasStockKernel", "isCompiled", "isStateless", "mayBeMarker", "hasDecomposition",
    "decomposesWithoutResults", "isElementwise", "runsAtAnyRank", "runsInFloat",
    "interpolatesInt16"]> {
  string TypeOf_cppDataOperand = "code";
  string TypeOf_cppWeightOperands = "code";
  string TypeOf_cppBiasOperands = "code";
  string TypeOf_cppShapeOperands = "code";
  string TypeOf_cppStateOperands = "code";
}

// shape_inference.cc
def shapeRows : OpTable<"ShapeRow", ["shapeRule"]> { string TypeOf_shapeRule = "code"; }

// value_inference.cc
def valueRows : OpTable<"ValueRow", ["valueRule"]> { string TypeOf_valueRule = "code"; }

// op_version.cc
def versionRows : OpTable<"VersionRow", ["featureVersions", "versionRule"]> {
  string TypeOf_featureVersions = "code";
  string TypeOf_versionRule = "code";
}

// foreign/decomposer.h
def decompositionRows : OpTable<"DecompositionRow",
    ["decompositionRule", "cppParts", "cppAlternative", "isOnlySimilar"]> {
  let FilterClassField = "hasDecomposition";
  string TypeOf_decompositionRule = "code";
  string TypeOf_cppParts = "code";
  string TypeOf_cppAlternative = "code";
}

// onnx/inference.cc
def onnxInferenceRows : OpTable<"InferenceRow", ["inferenceRule"]> {
  string TypeOf_inferenceRule = "code";
}

// cost_models/work.cc
def workRows : OpTable<"WorkRow",
    ["cppKernelClass", "flopsRule", "channelsRule", "readsSelectively"]> {
  string TypeOf_cppKernelClass = "code";
  string TypeOf_flopsRule = "code";
  string TypeOf_channelsRule = "code";
}

// cost_models/arithmetic_count.cc
def converterCountRows : OpTable<"ConverterCountRow", ["converterCountRule"]> {
  string TypeOf_converterCountRule = "code";
}

// formats/tflite/builtins.cc
def builtinRows : OpTable<"BuiltinRow",
    ["cppBuiltin", "optionsStem", "isReadFromBuiltin", "cppPaddedOperandCount"]> {
  let FilterClassField = "hasBuiltin";
  string TypeOf_cppBuiltin = "code";
  string TypeOf_cppPaddedOperandCount = "code";
}
