#ifndef TAC_TFL_OPS
#define TAC_TFL_OPS

include "dialect/op_declaration.td"
include "dialect/tfl_base.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

defvar T = AnyTensor;
def Flag : OptionalAttr<BoolAttr>;
def Int : OptionalAttr<I32Attr>;
def Real : OptionalAttr<F32Attr>;
def ElementType : OptionalAttr<TypeAttr>;

// The record TFL_AddOp declares `tfl.add`, `OpKind::Add` and, by default, the builtin ADD.
class TFL_Op<string mnemonic, dag args, dag values, list<Trait> traits = []>
    : Op<TFL_Dialect, mnemonic, traits>,
      OpDeclaration<"tfl." # mnemonic, !substr(NAME, 4, !sub(!size(NAME), 6)), args> {
  let arguments = args;
  let results = values;
  let builtin = !toupper(mnemonic);
}

// An op whose results depend on its operands alone.
class TFL_Pure<string mnemonic, dag args, dag values = (outs T:$output)>
    : TFL_Op<mnemonic, args, values, [NoMemoryEffect]>;

// An op that reads or changes state, and so keeps its order among others that do.
class TFL_Stateful<string mnemonic, dag args, dag values = (outs T:$output)>
    : TFL_Op<mnemonic, args, values>;

class TFL_Unary<string mnemonic, dag attrs = (ins)>
    : TFL_Pure<mnemonic, !con((ins T:$input), attrs)>;
class TFL_Binary<string mnemonic, dag attrs = (ins)>
    : TFL_Pure<mnemonic, !con((ins T:$lhs, T:$rhs), attrs)>;

// Prints as `tfl.add %a, %b : type` when all types are equal, else as `tfl.add(%a, %b) : ...`.
class TFL_ShortBinary<string mnemonic, dag attrs = (ins)> : TFL_Binary<mnemonic, attrs> {
  let hasCustomAssemblyFormat = 1;
  let extraClassDefinition = [{
    ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser,
                                         ::mlir::OperationState &state) {
      return parseShortForm(parser, state);
    }
    void $cppClass::print(::mlir::OpAsmPrinter &printer) { printShortForm(*this, printer); }
  }];
}

defvar Activation = (ins StrAttr:$fused_activation_function);
defvar Window = (ins StrAttr:$padding, I32Attr:$stride_h, I32Attr:$stride_w);
defvar Dilation = (ins Int:$dilation_h_factor, Int:$dilation_w_factor);
defvar Depth = (ins I32Attr:$stride_d, Int:$dilation_d_factor);
defvar Hybrid = (ins Flag:$asymmetric_quantize_inputs);
defvar Many = (outs Variadic<T>:$outputs);

include "dialect/tfl_structure_ops.td"
include "dialect/tfl_compute_ops.td"

#endif
