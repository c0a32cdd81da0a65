#ifndef TAC_TFL_BASE
#define TAC_TFL_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def TFL_Dialect : Dialect {
  let name = "tfl";
  let cppNamespace = "::tac::tfl";
  let summary = "The operators of LiteRT (TensorFlow Lite) models";
  let description = [{
    Names and printed forms follow TensorFlow's dialect of the same name. Verification checks
    arity and attributes but not element types: those that a kernel accepts change with each
    runtime release, and a partitioner must not refuse a model that some runtime can run.
  }];
  let dependentDialects = ["::mlir::quant::QuantDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = "void registerOps();";
}

def TFL_Control : TypeDef<TFL_Dialect, "Control"> {
  let mnemonic = "control";
  let summary = "A token that orders two ops and carries no data";
}

class TFL_Enum<string name, list<I32EnumAttrCase> cases> : I32EnumAttr<name, name, cases> {
  let cppNamespace = "::tac::tfl";
  let genSpecializedAttr = 0;
}

def TFL_MirrorPadMode : TFL_Enum<"MirrorPadMode",
    [I32EnumAttrCase<"REFLECT", 0>, I32EnumAttrCase<"SYMMETRIC", 1>]>;
def TFL_LstmKernel : TFL_Enum<"LstmKernel",
    [I32EnumAttrCase<"FULL", 0>, I32EnumAttrCase<"BASIC", 1>]>;
def TFL_DimensionFormat : TFL_Enum<"DimensionFormat",
    [I32EnumAttrCase<"DENSE", 0>, I32EnumAttrCase<"SPARSE_CSR", 1>]>;

def TFL_MirrorPadModeAttr : EnumAttr<TFL_Dialect, TFL_MirrorPadMode, "mirror_pad_attr">;
def TFL_LstmKernelAttr : EnumAttr<TFL_Dialect, TFL_LstmKernel, "lstm_kernel_type_attr">;

def TFL_ConstBytesAttr : AttrDef<TFL_Dialect, "ConstBytes"> {
  let mnemonic = "const_bytes";
  let summary = "Opaque bytes, printed in hexadecimal";
  let parameters = (ins StringRefParameter<>:$value);
  let hasCustomAssemblyFormat = 1;
}

def TFL_IntList : ArrayRefParameter<"int32_t"> {
  let parser = "parseIntList($_parser)";
  let printer = "printIntList($_printer, $_self)";
}

def TFL_DimensionMetadataAttr : AttrDef<TFL_Dialect, "DimensionMetadata"> {
  let mnemonic = "dimension_metadata";
  let summary = "How one dimension of a sparse tensor is stored";
  let parameters = (ins EnumParameter<TFL_DimensionFormat>:$format, "int32_t":$dense_size,
                        TFL_IntList:$segments, TFL_IntList:$indices);
  let assemblyFormat = "`<` struct(params) `>`";
}

def TFL_SparsityAttr : AttrDef<TFL_Dialect, "Sparsity"> {
  let mnemonic = "sparsity_parameter";
  let summary = "How a sparse tensor is stored";
  let parameters = (ins TFL_IntList:$traversal_order, TFL_IntList:$block_map,
                        ArrayRefParameter<"DimensionMetadataAttr">:$dim_metadata);
  let assemblyFormat = [{
    `<` `traversal_order` `=` $traversal_order `,` `block_map` `=` $block_map `,`
        `dim_metadata` `=` $dim_metadata `>`
  }];
}

#endif
