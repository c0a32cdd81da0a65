// Constants, control flow, and ops whose meaning the dialect does not know.
// Included by tfl_ops.td.

def TFL_ConstOp : TFL_Pure<"pseudo_const", (ins AnyAttr:$value)> {
  let summary = "A constant, or with `tfl.is_variable` a tensor that keeps state between runs";
  let hasVerifier = 1;
}
def TFL_QConstOp : TFL_Pure<"pseudo_qconst", (ins TypeAttr:$qtype, ElementsAttr:$value)> {
  let summary = "A quantized constant; `value` holds the stored integers";
  let hasVerifier = 1;
}
defvar Sparse = (ins ElementsAttr:$value, TFL_SparsityAttr:$s_param, ElementsAttr:$compressed_data);
def TFL_SparseConstOp : TFL_Pure<"pseudo_sparse_const", Sparse>;
def TFL_SparseQConstOp : TFL_Pure<"pseudo_sparse_qconst", !con((ins TypeAttr:$qtype), Sparse)>;
def TFL_ExternalConstOp : TFL_Pure<"external_const", (ins Int:$buffer_index)> {
  let summary = "A constant whose data lies outside the module";
}
def TFL_UninitializedOp : TFL_Pure<"uninitialized", (ins)> {
  let summary = "A tensor for which a model holds neither data nor a producer";
}
def TFL_NoValueOp : TFL_Pure<"no_value", (ins UnitAttr:$value), (outs NoneType:$none)> {
  let summary = "Stands for an optional operand that is left out";
}

def TFL_YieldOp : TFL_Op<"yield", [NoMemoryEffect, Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins)>];
}

class TFL_RegionOp<string mnemonic>
    : TFL_Op<mnemonic, [RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">]>;

def TFL_WhileOp : TFL_RegionOp<"while"> {
  let arguments = (ins Variadic<T>:$inputs, Flag:$is_stateless);
  let results = Many;
  let regions = (region SizedRegion<1>:$cond, SizedRegion<1>:$loop_body);
  let hasVerifier = 1;
}
def TFL_IfOp : TFL_RegionOp<"if"> {
  let arguments = (ins T:$cond);
  let results = Many;
  let regions = (region SizedRegion<1>:$then_region, MaxSizedRegion<1>:$else_region);
  let hasVerifier = 1;
}
def TFL_ControlNodeOp : TFL_RegionOp<"control_node"> {
  let summary = "Runs the one op of its region after the producers of its tokens";
  let arguments = (ins Variadic<TFL_Control>:$after);
  let results = (outs Variadic<AnyType>:$outputs, TFL_Control:$control);
  let regions = (region SizedRegion<1>:$controlled);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}
def TFL_PolyCallOp : TFL_RegionOp<"poly_call"> {
  let summary = "Equivalent forms of one computation";
  let arguments = (ins Variadic<T>:$inputs);
  let results = Many;
  let regions = (region VariadicRegion<SizedRegion<1>>:$calls);
}
def TFL_CallOnceOp : TFL_Stateful<"call_once", (ins StrAttr:$session_init_function), (outs)>;

defvar AnyInputs = (ins Variadic<OrNone>:$inputs);
def TFL_CustomOp : TFL_Stateful<"custom", !con(AnyInputs,
    (ins StrAttr:$custom_code, AnyAttrOf<[TFL_ConstBytesAttr, ElementsAttr]>:$custom_option)), Many>;
def TFL_CustomTfOp : TFL_Stateful<"custom_tf", AnyInputs, Many> {
  let regions = (region SizedRegion<1>:$wrapped);
}
def TFL_BuiltinOp : TFL_Stateful<"builtin", !con(AnyInputs, (ins I32Attr:$code)), Many> {
  let summary = "A builtin operator that has no op of its own, such as one of a newer runtime";
}
