// What the partitioner knows about an op, beside its syntax. Each op derives from `OpDeclaration`,
// and from the classes below to change a default. op_tables.td turns the fields into C++ tables.
//
// A "rule" is the name of a C++ function in the file that its comment names.

#ifndef TAC_OP_DECLARATION
#define TAC_OP_DECLARATION

include "mlir/IR/OpBase.td"

// Operand roles. An op's `ins` use these in place of a plain tensor type.

class Role<TypeConstraint type, string description> : Arg<type, description>;

// An optional operand, left out by passing the result of `tfl.no_value`.
def OrNone : AnyTypeOf<[AnyTensor, NoneType]>;
// Needed only where the data is not the first operand.
def Data : Role<AnyTensor, "the data">;
def Weights : Role<AnyTensor, "the weights">;
def Bias : Role<OrNone, "the bias">;
def Sizes : Role<AnyTensor, "values that decide the shape of the results">;
def State : Role<AnyTensor, "state that the op updates in place">;

// The positions of the operands that have a role.
class OperandsWith<Role role, dag operands> {
  list<int> positions = !filter(i, !range(!size(operands)),
      !if(!initialized(!getdagarg<Role>(operands, i)),
          !eq(!getdagarg<Role>(operands, i), role), false));
}

class OpDeclaration<string fullName, string kindName, dag operands = (ins)> {
  // "tfl.add", "custom:CODE", or for the HLO dialects a common name such as "hlo.add".
  string declaredName = fullName;
  // The enumerator of `OpKind`.
  string kind = kindName;

  list<int> dataOperands = OperandsWith<Data, operands>.positions;
  list<int> weightOperands = OperandsWith<Weights, operands>.positions;
  list<int> biasOperands = OperandsWith<Bias, operands>.positions;
  list<int> shapeOperands = OperandsWith<Sizes, operands>.positions;
  list<int> stateOperands = OperandsWith<State, operands>.positions;

  // The traits, which `OpInfo` in op_info.h describes.
  bit isLiteral = false;
  bit isControlFlow = false;
  bit isLoop = false;
  bit isScope = false;
  bit isCall = false;
  bit isCustom = false;
  bit hasStockKernel = false;
  bit isCompiled = false;
  bit isStateless = false;
  bit mayBeMarker = false;
  bit isElementwise = false;
  bit runsAtAnyRank = false;
  bit runsInFloat = false;
  bit interpolatesInt16 = false;

  // Rules in shape_inference.cc and value_inference.cc.
  string shapeRule = "nullptr";
  string valueRule = "nullptr";
  // For an op of ONNX, a rule of onnx/rules.h in their place.
  string inferenceRule = "nullptr";

  // A `KernelClass` of profile.proto, and rules in cost_models/work.cc.
  string kernelClass = "UNSPECIFIED";
  string flopsRule = "perElement";
  string channelsRule = "nullptr";
  bit readsSelectively = false;
  // A rule in cost_models/arithmetic_count.cc.
  string converterCountRule = "nullptr";

  // The versions at which LiteRT's kernel gained each feature, and a rule in op_version.cc.
  string featureVersions = "{}";
  string versionRule = "nullptr";

  // A `BuiltinOperator` of formats/tflite/wire.fbs, or empty. The name of its options table is
  // `optionsStem` and then "Options", without regard to case or underscores.
  string builtin = "";
  string optionsStem = builtin;
  // Reading the builtin gives this op, and not another that is written as the same builtin.
  bit isReadFromBuiltin = true;
  // A file may leave out the last operands. The reader adds them, up to this count.
  int paddedOperandCount = 0;

  // For an op of another dialect: a rule in foreign/, and the `tfl` ops that it works with.
  string decompositionRule = "";
  list<OpDeclaration> parts = [];
  list<OpDeclaration> alternative = [];
  bit isOnlySimilar = false;

  // The fields above as C++, for op_tables.td.
  string cppKind = "OpKind::" # kind;
  string cppDataOperand = !cast<string>(!head(!listconcat(dataOperands, [0])));
  string cppWeightOperands = "{" # !interleave(weightOperands, ", ") # "}";
  string cppBiasOperands = "{" # !interleave(biasOperands, ", ") # "}";
  string cppShapeOperands = "{" # !interleave(shapeOperands, ", ") # "}";
  string cppStateOperands = "{" # !interleave(stateOperands, ", ") # "}";
  string cppKernelClass = "v1::KERNEL_CLASS_" # kernelClass;
  string cppBuiltin = "wire::BuiltinOperator::" # builtin;
  string cppPaddedOperandCount = !cast<string>(paddedOperandCount);
  string cppParts = "{" # !interleave(!foreach(op, parts, op.cppKind), ", ") # "}";
  string cppAlternative = !if(!empty(alternative), "OpKind::Unknown", !head(alternative).cppKind);
  bit hasBuiltin = !not(!empty(builtin));
  bit hasDecomposition = !not(!empty(decompositionRule));
  // Only the rule `direct` copes with an op that has no result.
  bit decomposesWithoutResults = !eq(decompositionRule, "direct");
}

// Structure

class Literal { bit isLiteral = true; }
class ControlFlow { bit isControlFlow = true; }
class Loop : ControlFlow { bit isLoop = true; string shapeRule = "carried"; }
class Scope : ControlFlow { bit isScope = true; }
class Call : ControlFlow { bit isCall = true; }
// For an op whose operands are variadic, and so cannot have the role `State`.
class StateAt<list<int> positions> { list<int> stateOperands = positions; }

// Shapes and values

class ShapeRule<string rule> { string shapeRule = rule; }
class SameShape : ShapeRule<"likeFirst">;
class BroadcastShape : ShapeRule<"broadcastAll">;
class ValueRule<string rule> { string valueRule = rule; }

// Work

class Work<string kernel, string flops, string channels = "nullptr"> {
  string kernelClass = kernel;
  string flopsRule = flops;
  string channelsRule = channels;
}
// `flops` are for each element of the result, or for a reduction of the input.
class Elementwise<int flops> : Work<"ELEMENTWISE", "perOutput<" # flops # ">">;
class Reduction<int flops> : Work<"REDUCTION", "perInput<" # flops # ">">;
class AxisReduction : Work<"REDUCTION", "perInput<1>", "reducedAxis">;
class Copy : Work<"COPY", "none">;
// Reads no more than it writes, however large its operands are.
class SelectiveCopy : Copy { bit readsSelectively = true; }
class Lookup : Work<"LOOKUP", "none"> { bit readsSelectively = true; }
class ConverterCount<string rule> { string converterCountRule = rule; }

// Versions

// 0 says that a feature needs no new version. `hybrid` is float data with integer weights,
// `int4Weights` is for 8-bit data, and `highRank` is a rank above 4.
class Versions<int int8 = 0, int int16 = 0, int hybrid = 0, int hybridPerChannel = 0,
               int int4Weights = 0, int highRank = 0, int lowest = 1, string rule = "nullptr"> {
  string featureVersions = "{" # !interleave(
      [int8, int16, hybrid, hybridPerChannel, int4Weights, highRank, lowest], ", ") # "}";
  string versionRule = rule;
}

// What rewrites may do

class Pointwise { bit isElementwise = true; }
class AnyRank : Pointwise { bit runsAtAnyRank = true; }
class InFloat { bit runsInFloat = true; }
class InFloatBelowInt16 : InFloat { bit interpolatesInt16 = true; }

// The .tflite format

class Options<string stem> { string optionsStem = stem; }
class NoBuiltin { string builtin = ""; }
class Builtin<string name> { string builtin = name; }
class WrittenAs<string name> : Builtin<name> { bit isReadFromBuiltin = false; }
class PaddedTo<int count> { int paddedOperandCount = count; }

#endif
