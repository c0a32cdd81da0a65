// Constants, control flow, and ops whose behaviour the dialect does not know.
// Included by tfl_ops.td.

class TFL_Literal<string mnemonic, dag args, dag values = (outs T:$output)>
    : TFL_Pure<mnemonic, args, values>, Literal, NoBuiltin;

def TFL_ConstOp : TFL_Literal<"pseudo_const", (ins AnyAttr:$value)> {
  let summary = "A constant, or with `tfl.is_variable` a tensor that keeps state between runs";
  let hasVerifier = 1;
}
def TFL_QConstOp : TFL_Literal<"pseudo_qconst", (ins TypeAttr:$qtype, ElementsAttr:$value)> {
  let summary = "A quantized constant; `value` holds the stored integers";
  let hasVerifier = 1;
}
defvar Sparse = (ins ElementsAttr:$value, TFL_SparsityAttr:$s_param, ElementsAttr:$compressed_data);
def TFL_SparseConstOp : TFL_Literal<"pseudo_sparse_const", Sparse>;
def TFL_SparseQConstOp : TFL_Literal<"pseudo_sparse_qconst", !con((ins TypeAttr:$qtype), Sparse)>;
def TFL_ExternalConstOp : TFL_Literal<"external_const", (ins Int:$buffer_index)> {
  let summary = "A constant whose data lies outside the module";
}
def TFL_UninitializedOp : TFL_Literal<"uninitialized", (ins)> {
  let summary = "A tensor for which a model holds neither data nor a producer";
}
def TFL_NoValueOp : TFL_Literal<"no_value", (ins UnitAttr:$value), (outs NoneType:$none)> {
  let summary = "Stands for an optional operand that is left out";
}

def TFL_YieldOp
    : TFL_Op<"yield", (ins Variadic<AnyType>:$values), (outs), [NoMemoryEffect, Terminator]>,
      NoBuiltin {
  let builders = [OpBuilder<(ins)>];
}

class TFL_RegionOp<string mnemonic, dag args, dag values = Many>
    : TFL_Op<mnemonic, args, values,
             [RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">]>;

def TFL_WhileOp : TFL_RegionOp<"while", (ins Variadic<T>:$inputs, Flag:$is_stateless)>, Loop {
  let regions = (region SizedRegion<1>:$cond, SizedRegion<1>:$loop_body);
  let hasVerifier = 1;
}
// The builtin IF names its branches as functions, so it is read as `tf.If`.
def TFL_IfOp : TFL_RegionOp<"if", (ins T:$cond)>, ControlFlow, NoBuiltin {
  let regions = (region SizedRegion<1>:$then_region, MaxSizedRegion<1>:$else_region);
  let hasVerifier = 1;
}
def TFL_ControlNodeOp : TFL_RegionOp<"control_node", (ins Variadic<TFL_Control>:$after),
    (outs Variadic<AnyType>:$outputs, TFL_Control:$control)>, NoBuiltin {
  let summary = "Runs the one op of its region after the producers of its tokens";
  let regions = (region SizedRegion<1>:$controlled);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}
def TFL_PolyCallOp : TFL_RegionOp<"poly_call", (ins Variadic<T>:$inputs)>, NoBuiltin {
  let summary = "Equivalent versions of one computation";
  let regions = (region VariadicRegion<SizedRegion<1>>:$calls);
}
def TFL_CallOnceOp : TFL_Stateful<"call_once", (ins StrAttr:$session_init_function), (outs)>,
    ControlFlow;

defvar AnyInputs = (ins Variadic<OrNone>:$inputs);
def TFL_CustomOp : TFL_Stateful<"custom", !con(AnyInputs,
    (ins StrAttr:$custom_code, AnyAttrOf<[TFL_ConstBytesAttr, ElementsAttr]>:$custom_option)),
    Many> {
  let isCustom = true;
}
def TFL_CustomTfOp : TFL_Stateful<"custom_tf", AnyInputs, Many>, NoBuiltin {
  let regions = (region SizedRegion<1>:$wrapped);
}
def TFL_BuiltinOp : TFL_Stateful<"builtin", !con(AnyInputs, (ins I32Attr:$code)), Many>, NoBuiltin {
  let summary = "A builtin operator that has no op of its own, such as one of a newer runtime";
}
