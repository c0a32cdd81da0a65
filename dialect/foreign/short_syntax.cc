#include "dialect/foreign/short_syntax.h"

#include "dialect/attributes.h"
#include "dialect/foreign/attribute_syntax.h"
#include "dialect/foreign/dialects.h"
#include "dialect/foreign/region_syntax.h"
#include "dialect/foreign/tf_executor.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// A short syntax, and the ops that have it.
///
/// `steps` are read in turn, and commas between them are passed over:
///   %                any number of operands
///   NAME:KIND        the value of an attribute; see attribute_forms.h for the kinds
///   KEY=NAME:KIND    the same after `KEY =`, if that is there
///   KEY~NAME:KIND    the same after `KEY`, if that is there
///   {}               a dictionary of attributes, if there is one
///   :                the types
///   region           a region after its arguments
///   ( ) [ ] =        themselves
///
/// The types may be written as a function's. Where they are a list, `types` gives those of the
/// operands and, after '>', of the results. The last operand's letter repeats.
///   T U   the first and second of the list      *   the whole list
///   e     T's real part                         m   the members of the tuple T
///   c k   TensorFlow's control and token types  b i   a scalar of i1, and of i32
///   n     T, `num_outs` times                   E x   T's element type, and `index`
/// If `types` is empty, they must be a function's.
struct Syntax {
  StringRef dialect;
  StringRef ops;
  StringRef steps;
  StringRef types = "T>T";
};

constexpr auto syntaxes = std::to_array<Syntax>({
    {"hlo",
     "abs acos acosh add add_dependency after_all and asin asinh atan2 atanh bitcast "
     "bitcast_convert cbrt ceil clamp convert copy cosh cosine count_leading_zeros create_token "
     "divide dynamic_pad dynamic_reshape dynamic_update_slice erf exponential "
     "exponential_minus_one floor imag is_finite log log_plus_one logistic maximum minimum "
     "multiply negate not or partition_id popcnt power real real_dynamic_slice remainder "
     "replica_id reshape round_nearest_afz round_nearest_even rsqrt shift_left "
     "shift_right_arithmetic shift_right_logical sign sine sinh sqrt subtract tan tanh "
     "uniform_dequantize uniform_quantize xor",
     "% {} :"},
    {"hlo", "select", "% {} :", "TU>U"},
    {"hlo", "complex", "% {} :", "e>T"},
    {"hlo", "tuple", "% {} :", "m>T"},
    {"hlo", "return", "% {} :", "*>"},
    {"hlo", "optimization_barrier", "{} % :", "*>*"},
    {"hlo", "broadcast", "% sizes=broadcast_sizes:list {} :"},
    {"hlo", "broadcast_in_dim dynamic_broadcast_in_dim", "% dims=broadcast_dimensions:list {} :"},
    {"hlo", "cholesky", "% lower=lower:any {} :"},
    {"hlo", "compare",
     "comparison_direction:#comparison_direction % "
     "compare_type:#comparison_type {} :"},
    {"hlo", "composite", "name:string % {} :"},
    {"hlo", "concatenate get_dimension_size set_dimension_size", "% dim=dimension:i64 {} :"},
    {"hlo", "convolution dynamic_conv",
     "( % ) dim_numbers=dimension_numbers:layouts window=:window {} :"},
    {"hlo", "custom_call", "call_target_name:name ( % ) {} :"},
    {"hlo", "dot", "% precision=precision_config:precisions {} :"},
    {"hlo", "dot_general",
     "% dot_dimension_numbers:contraction precision=precision_config:precisions "
     "algorithm=algorithm:<dot_algorithm {} :"},
    {"hlo", "dynamic_iota iota", "% dim=iota_dimension:i64 {} :"},
    {"hlo", "dynamic_slice", "% sizes=slice_sizes:list {} :"},
    {"hlo", "einsum unary_einsum", "% config=einsum_config:string {} :"},
    {"hlo", "fft", "% type=fft_type:#fft_type length=fft_length:list {} :"},
    {"hlo", "get_tuple_element", "% [ index:i32 ] {} :"},
    {"hlo", "pad",
     "% low=edge_padding_low:list high=edge_padding_high:list interior=interior_padding:list {} :"},
    {"hlo", "reduce_precision", "% format=:float_format {} :"},
    {"hlo", "reverse", "% dims=dimensions:list {} :"},
    {"hlo", "rng", "% distribution=rng_distribution:#rng_distribution {} :"},
    {"hlo", "rng_bit_generator", "% algorithm=rng_algorithm:#rng_algorithm {} :"},
    {"hlo", "slice", "% :ranges {} :"},
    {"hlo", "topk", "( % k=k:i64 largest=largest:any ) {} :"},
    {"hlo", "trace", "% tag:string {} :", "T>"},
    {"hlo", "transpose", "% dims=permutation:list {} :"},

    {"chlo",
     "_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e broadcast_add broadcast_and "
     "broadcast_atan2 broadcast_compare broadcast_complex broadcast_divide broadcast_maximum "
     "broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma "
     "broadcast_power broadcast_remainder broadcast_select broadcast_shift_left "
     "broadcast_shift_right_arithmetic broadcast_shift_right_logical broadcast_subtract "
     "broadcast_xor broadcast_zeta conj cosh digamma erf erf_inv erfc is_inf is_neg_inf is_pos_inf "
     "lgamma mulhi next_after polygamma sinh square tan zeta",
     "% {} :"},
    {"chlo", "top_k", "( % k=k:i64 is_stable=is_stable:any ) {} :"},

    {"sdy", "mesh", "sym_name:name = mesh:<mesh {}", ">"},
    {"sdy", "reshard sharding_constraint", "% sharding:<sharding {} :"},
    {"sdy", "sharding_group", "% group_id=group_id:i64 {} :", "T>"},
    {"sdy", "manual_computation",
     "( % ) in_shardings=in_shardings:[sharding_per_value "
     "out_shardings=out_shardings:[sharding_per_value manual_axes=manual_axes:{manual_axes "
     "region {} :"},
    {"sdy", "return", "{} % {} :", "*>"},

    // What exporters compute dynamic shapes with.
    {"shape", "broadcast num_elements shape_of", "% {} :", ""},
    {"tensor", "cast", "% {} :", ""},
    {"tensor", "dim", "{} % :", "Tx>x"},
    {"tensor", "extract", "% [ % ] {} :", "Tx>E"},
    {"tensor", "from_elements", "% {} :", "E>T"},

    {"tf_device", "return", "{} % {} : {}", "*>"},
    {"tf_device", "receive", "key:string src_host:string {} :"},
    {"tf_device", "remote_run", "host:string callee:any ( % ) {} :"},
    {"tf_device", "send", "% key:string dst_host:string {} :", "T>"},

    {"tf_executor", "fetch yield", "% : {}", "*>"},
    {"tf_executor", "ControlTrigger", "% {}", "c>c"},
    {"tf_executor", "Enter",
     "% frame~frame_name:string parallel_iterations~parallel_iterations:i64 "
     "constant~is_constant:true : {}",
     "Tc>Tc"},
    {"tf_executor", "Exit LoopCond", "% : {}", "Tc>Tc"},
    {"tf_executor", "Merge", "% : {}", "TTc>Tic"},
    {"tf_executor", "NextIteration.Sink", "[ % ] % : {}", "kTc>"},
    {"tf_executor", "NextIteration.Source", ": {}", ">Tkc"},
    {"tf_executor", "Switch", "% : {}", "Tbc>TTc"},
    {"tf_executor", "_SwitchN", "% of~num_outs:i64 % : {}", "Tic>nc"},
});

const Syntax *syntaxOf(StringRef name) {
  static const llvm::StringMap<const Syntax *> byName = [] {
    llvm::StringMap<const Syntax *> result;
    for (const Syntax &syntax : syntaxes)
      for (const StringRef op : llvm::split(syntax.ops, ' '))
        result[(syntax.dialect + "." + op).str()] = &syntax;
    return result;
  }();
  return byName.lookup(name);
}

class SyntaxReader {
public:
  SyntaxReader(OpAsmParser &parser, OperationState &state, const Syntax &syntax)
      : parser(parser), state(state), syntax(syntax) {}

  ParseResult read() {
    for (const StringRef step : llvm::split(syntax.steps, ' ')) {
      if (readStep(step))
        return failure();
      std::ignore = parser.parseOptionalComma();
    }
    auto [inputs, results] = syntax.types.split('>');
    if (!signature && syntax.types.empty())
      return parser.emitError(parser.getNameLoc(), "needs the type of its result");
    if (!signature) {
      SmallVector<Type> types;
      if (expand(inputs, types) || expand(results, state.types))
        return failure();
      if (inputs != "*" && inputs != "m" && !types.empty())
        types.resize(operands.size(), Type(types.back()));
      return parser.resolveOperands(operands, types, parser.getNameLoc(), state.operands);
    }
    SmallVector<Type> types(signature.getInputs());
    if (inputs.ends_with("c") && types.size() < operands.size())
      types.resize(operands.size(), executorType(state.getContext(), "control"));
    state.addTypes(signature.getResults());
    return parser.resolveOperands(operands, types, parser.getNameLoc(), state.operands);
  }

private:
  ParseResult readStep(StringRef step) {
    if (step == "%")
      return readOperands();
    if (step == "{}")
      return parser.parseOptionalAttrDict(state.attributes);
    if (step == ":")
      return readTypes();
    if (step == "region")
      return parseRegionAfterArguments(parser, state);
    if (step == "(" || step == ")")
      return step == "(" ? parser.parseLParen() : parser.parseRParen();
    if (step == "[" || step == "]")
      return step == "[" ? parser.parseLSquare() : parser.parseRSquare();
    if (step == "=")
      return parser.parseEqual();

    auto [name, kind] = step.split(':');
    if (const size_t mark = name.find_first_of("=~"); mark != StringRef::npos) {
      if (parser.parseOptionalKeyword(name.take_front(mark)))
        return success();
      if (name[mark] == '=' && parser.parseEqual())
        return failure();
      name = name.drop_front(mark + 1);
    }
    return parseAttributeSyntax(parser, state, name, kind);
  }

  ParseResult readOperands() {
    // Control inputs, and an empty list of anything, may be in parentheses.
    const bool isBracketed = succeeded(parser.parseOptionalLParen());
    while (true) {
      OpAsmParser::UnresolvedOperand operand;
      const OptionalParseResult found = parser.parseOptionalOperand(operand);
      if (found.has_value() && failed(*found))
        return failure();
      if (found.has_value())
        operands.push_back(operand);
      if (!found.has_value() || parser.parseOptionalComma())
        return isBracketed ? parser.parseRParen() : success();
    }
  }

  ParseResult readTypes() {
    if (operands.empty() && syntax.types.starts_with("*"))
      return success();
    if (parser.parseColonTypeList(listed))
      return failure();
    if (listed.size() == 1 && isa<FunctionType>(listed[0]))
      signature = cast<FunctionType>(listed[0]);
    SmallVector<Type> results;
    if (succeeded(parser.parseOptionalKeyword("to")) ? parser.parseTypeList(results)
                                                     : parser.parseOptionalArrowTypeList(results))
      return failure();
    if (!results.empty())
      signature = parser.getBuilder().getFunctionType(listed, results);
    return success();
  }

  /// Null if the list does not have what `letter` stands for.
  Type typeFor(char letter) const {
    Builder &builder = parser.getBuilder();
    if (letter == 'c' || letter == 'k')
      return executorType(state.getContext(), letter == 'c' ? "control" : "token");
    if (letter == 'b' || letter == 'i')
      return RankedTensorType::get({}, builder.getIntegerType(letter == 'b' ? 1 : 32));
    if (letter == 'x')
      return builder.getIndexType();
    if (listed.size() != (syntax.types.contains('U') ? 2 : 1))
      return nullptr;
    if (letter == 'E')
      return getElementTypeOrSelf(listed[0]);
    if (letter != 'e')
      return listed[letter == 'U' ? 1 : 0];
    auto tensor = dyn_cast<TensorType>(listed[0]);
    auto complex = tensor ? dyn_cast<ComplexType>(tensor.getElementType()) : nullptr;
    return complex ? Type(tensor.clone(complex.getElementType())) : nullptr;
  }

  ParseResult expand(StringRef letters, SmallVectorImpl<Type> &types) {
    constexpr int64_t mostOutputs = 1 << 12;
    for (const char letter : letters) {
      const Type type = typeFor(letter);
      const int64_t count =
          letter == 'n' ? integerOf(state.attributes.get("num_outs")).value_or(0) : 1;
      if (letter == '*')
        llvm::append_range(types, listed);
      else if (letter == 'm' && isa_and_present<TupleType>(type))
        llvm::append_range(types, cast<TupleType>(type).getTypes());
      else if (letter != 'm' && type && count > 0 && count <= mostOutputs)
        types.append(count, type);
      else
        return parser.emitError(parser.getNameLoc(), "has types that do not fit its form");
    }
    return success();
  }

  OpAsmParser &parser;
  OperationState &state;
  const Syntax &syntax;
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> listed;
  FunctionType signature;
};

ParseResult parseConstant(OpAsmParser &parser, OperationState &state) {
  // Where the value's type is not the result's, as in a quantized constant.
  if (succeeded(parser.parseOptionalLParen()))
    return failure(parser.parseRParen() || parser.parseGenericOperationAfterOpName(
                                               state, ArrayRef<OpAsmParser::UnresolvedOperand>()));
  ElementsAttr value;
  if (parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseAttribute(value, "value", state.attributes))
    return failure();
  state.addTypes(value.getType());
  return success();
}

} // namespace

bool hasShortConstantForm(Operation *op) {
  if (!isOp(op, OpKind::HloConstant) || op->getName().getDialectNamespace() == "vhlo")
    return false;
  auto value = op->getAttrOfType<ElementsAttr>("value");
  return value && isLiteral(op) && op->getNumSuccessors() == 0 &&
         value.getType() == op->getResult(0).getType();
}

void printConstant(Operation *op, OpAsmPrinter &printer) {
  printer.printOptionalAttrDict(allAttributes(op), {"value"});
  printer << ' ' << op->getAttr("value");
}

ParseResult parseShortForm(OpAsmParser &parser, OperationState &state) {
  const std::string name = commonName(state.name.getStringRef());
  const Syntax *syntax = syntaxOf(name);
  ParseResult result = failure();
  if (name == "hlo.constant" || name == "chlo.constant")
    result = parseConstant(parser, state);
  else if (syntax)
    result = SyntaxReader(parser, state, *syntax).read();
  else if (const RegionSyntax parse = regionSyntaxOf(name))
    result = parse(parser, state);
  if (const auto repeated = state.attributes.findDuplicate(); repeated && succeeded(result))
    return parser.emitError(parser.getNameLoc(), "gives ") << repeated->getName() << " twice";
  return result;
}

} // namespace tac::foreign
