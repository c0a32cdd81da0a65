#include "dialect/foreign/region_syntax.h"

#include "dialect/attributes.h"
#include "dialect/foreign/attribute_syntax.h"
#include "dialect/foreign/tf_executor.h"
#include "dialect/op_semantics.h"
#include "dialect/wrapped_op.h"

#include <llvm/ADT/StringSwitch.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::foreign {
namespace {

using Delimiter = AsmParser::Delimiter;
using Operands = SmallVector<OpAsmParser::UnresolvedOperand>;
using Arguments = SmallVector<OpAsmParser::Argument>;

Operation *append(Block &block, Location location, const Twine &name, ValueRange operands = {},
                  TypeRange types = {}) {
  OpBuilder builder(location.getContext());
  builder.setInsertionPointToEnd(&block);
  return builder.create(location, builder.getStringAttr(name), operands, types);
}

/// The op's last region ends in an op of this kind, which may be left out where it has no operands.
Operation *terminate(OperationState &state, OpKind kind) {
  Region &region = *state.regions.back();
  Block &block = region.empty() ? region.emplaceBlock() : region.back();
  return !block.empty() && isOp(&block.back(), kind)
             ? &block.back()
             : append(block, state.location, infoOf(kind).name);
}

// stablehlo.while(%x = %first, ...) : types attributes {...} cond { ... } do { ... }
ParseResult parseWhile(OpAsmParser &parser, OperationState &state) {
  Arguments arguments;
  Operands operands;
  if (parser.parseAssignmentList(arguments, operands) ||
      (!operands.empty() && parser.parseColonTypeList(state.types)) ||
      parser.resolveOperands(operands, state.types, parser.getNameLoc(), state.operands))
    return failure();
  for (auto [argument, type] : llvm::zip(arguments, state.types))
    argument.type = type;
  return failure(parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
                 parser.parseKeyword("cond") || parser.parseRegion(*state.addRegion(), arguments) ||
                 parser.parseKeyword("do") || parser.parseRegion(*state.addRegion(), arguments));
}

// reducer(%a: type, %b: type) ... { ... }, with a pair for each input.
ParseResult parseReducer(OpAsmParser &parser, OperationState &state) {
  Arguments arguments;
  Arguments seconds;
  if (parser.parseKeyword("reducer"))
    return failure();
  while (succeeded(parser.parseOptionalLParen()))
    if (parser.parseArgument(arguments.emplace_back(), /*allowType=*/true) || parser.parseComma() ||
        parser.parseArgument(seconds.emplace_back(), /*allowType=*/true) || parser.parseRParen())
      return failure();
  llvm::append_range(arguments, seconds);
  return parser.parseRegion(*state.addRegion(), arguments);
}

// stablehlo.reduce(%x init: %zero), ... [applies OP] across dimensions = [1] : type [reducer]
ParseResult parseReduce(OpAsmParser &parser, OperationState &state) {
  Operands operands;
  Operands initial;
  const auto pair = [&] {
    return failure(parser.parseLParen() || parser.parseOperand(operands.emplace_back()) ||
                   parser.parseKeyword("init") || parser.parseColon() ||
                   parser.parseOperand(initial.emplace_back()) || parser.parseRParen());
  };
  StringRef applied;
  FunctionType type;
  if (parser.parseCommaSeparatedList(pair) ||
      (succeeded(parser.parseOptionalKeyword("applies")) && parser.parseKeyword(&applied)) ||
      parser.parseKeyword("across") || parser.parseKeyword("dimensions") || parser.parseEqual() ||
      parseAttributeSyntax(parser, state, "dimensions", "list") ||
      parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type))
    return failure();
  llvm::append_range(operands, initial);
  state.addTypes(type.getResults());
  if (parser.resolveOperands(operands, type.getInputs(), parser.getNameLoc(), state.operands))
    return failure();
  if (applied.empty())
    return parseReducer(parser, state);

  const StringRef dialect = state.name.getDialectNamespace();
  auto input = dyn_cast<TensorType>(type.getInput(0));
  if (!input || !applied.starts_with((dialect + ".").str()))
    return parser.emitError(parser.getNameLoc(), "must apply an op of its dialect to a tensor");
  const Type scalar = RankedTensorType::get({}, input.getElementType());
  Block &body = state.addRegion()->emplaceBlock();
  body.addArguments({scalar, scalar}, {state.location, state.location});
  Operation *step = append(body, state.location, applied, body.getArguments(), scalar);
  append(body, state.location, dialect + ".return", step->getResults());
  return success();
}

// vhlo.func_v1 @name(%x: type, ...) -> (types) { ... } {attributes}
ParseResult parseFunction(OpAsmParser &parser, OperationState &state) {
  Arguments arguments;
  SmallVector<Type> results;
  if (parseAttributeSyntax(parser, state, "sym_name", "name") ||
      parser.parseArgumentList(arguments, Delimiter::Paren, /*allowType=*/true) ||
      parser.parseOptionalArrowTypeList(results) ||
      parser.parseRegion(*state.addRegion(), arguments))
    return failure();
  return parser.parseOptionalAttrDict(state.attributes);
}

// tf_executor.graph { ... } {attributes}
ParseResult parseGraph(OpAsmParser &parser, OperationState &state) {
  if (parser.parseRegion(*state.addRegion()))
    return failure();
  for (const Type type : terminate(state, OpKind::TfExecutorFetch)->getOperandTypes())
    if (type != executorType(state.getContext(), "control"))
      state.addTypes(type);
  return parser.parseOptionalAttrDict(state.attributes);
}

// tf_executor.island(%control, ...) wraps "generic.op"(...), or with a region.
ParseResult parseIsland(OpAsmParser &parser, OperationState &state) {
  const Type control = executorType(state.getContext(), "control");
  Operands after;
  if (parser.parseOperandList(after, Delimiter::OptionalParen) ||
      parser.resolveOperands(after, control, state.operands))
    return failure();
  Region &region = *state.addRegion();
  if (succeeded(parser.parseOptionalKeyword("wraps"))) {
    Block &body = region.emplaceBlock();
    Operation *wrapped = parseWrappedOp(parser, body);
    if (!wrapped)
      return failure();
    state.location = wrapped->getLoc();
    append(body, state.location, infoOf(OpKind::TfExecutorYield).name, wrapped->getResults());
  } else if (parser.parseRegion(region)) {
    return failure();
  }
  llvm::append_range(state.types, terminate(state, OpKind::TfExecutorYield)->getOperandTypes());
  state.addTypes(control);
  return parser.parseOptionalAttrDict(state.attributes);
}

// tf_device.replicate([%a, %b] as %x: type, %packed as %y: type) {n = 2 : i32} { ... }
ParseResult parseReplicate(OpAsmParser &parser, OperationState &state) {
  // Those with a value for each replica come first, then the packed ones.
  std::array<Arguments, 2> arguments;
  std::array<SmallVector<Value>, 2> values;
  const auto input = [&] {
    Operands operands;
    if (parser.parseOperandList(operands, Delimiter::OptionalSquare))
      return failure();
    const size_t group = operands.empty() ? 1 : 0;
    OpAsmParser::Argument &argument = arguments[group].emplace_back();
    return failure((operands.empty() && parser.parseOperand(operands.emplace_back())) ||
                   parser.parseKeyword("as") ||
                   parser.parseArgument(argument, /*allowType=*/true) ||
                   parser.resolveOperands(operands, argument.type, values[group]));
  };
  if (parser.parseCommaSeparatedList(Delimiter::OptionalParen, input) ||
      parser.parseOptionalAttrDict(state.attributes))
    return failure();
  llvm::append_range(arguments[0], arguments[1]);
  if (parser.parseRegion(*state.addRegion(), arguments[0]))
    return failure();
  state.addOperands(values[0]);
  state.addOperands(values[1]);
  state.attributes.set("operandSegmentSizes", parser.getBuilder().getDenseI32ArrayAttr(
                                                  {static_cast<int32_t>(values[0].size()),
                                                   static_cast<int32_t>(values[1].size())}));
  constexpr int64_t mostResults = 1 << 16;
  const auto types = terminate(state, OpKind::TfDeviceReturn)->getOperandTypes();
  const int64_t replicas = integerOf(state.attributes.get("n")).value_or(0);
  if (replicas < 1 || replicas > mostResults / std::max<int64_t>(1, std::ssize(types)))
    return parser.emitError(parser.getNameLoc(), "needs `n` replicas, with at most ")
           << mostResults << " results in all";
  for (const Type type : types)
    state.types.append(replicas, type);
  return success();
}

void printTerminator(Operation *op, OpAsmPrinter &printer) {
  if (op->getNumOperands() > 0)
    printer << ' ' << op->getOperands() << " : " << op->getOperandTypes();
}

void printGraphOrIsland(Operation *op, OpAsmPrinter &printer) {
  if (op->getNumOperands() > 0)
    printer << '(' << op->getOperands() << ')';
  printer << ' ';
  Block &body = op->getRegion(0).front();
  if (islandBody(op) && op->getAttrs().empty() && llvm::hasNItems(body, 2) &&
      llvm::equal(body.front().getResults(), body.back().getOperands())) {
    printer << "wraps ";
    printer.printGenericOp(&body.front());
    return;
  }
  printer.printRegion(op->getRegion(0));
  printer.printOptionalAttrDict(op->getAttrs());
}

} // namespace

llvm::unique_function<void(Operation *, OpAsmPrinter &)> executorPrinterOf(Operation *op) {
  if (op->getPropertiesAsAttribute() || op->getNumSuccessors() > 0)
    return nullptr;
  if ((isOp(op, OpKind::TfExecutorFetch) || isOp(op, OpKind::TfExecutorYield)) &&
      op->getNumResults() == 0 && op->getNumRegions() == 0 && op->getAttrs().empty())
    return printTerminator;
  if (Block *body = islandBody(op); body && isOp(&body->back(), OpKind::TfExecutorYield))
    return printGraphOrIsland;
  const auto isData = [&](Type type) { return type != executorType(op->getContext(), "control"); };
  if (Block *body = graphBody(op);
      body && op->getNumOperands() == 0 && isOp(&body->back(), OpKind::TfExecutorFetch) &&
      llvm::count_if(body->back().getOperandTypes(), isData) == op->getNumResults())
    return printGraphOrIsland;
  return nullptr;
}

RegionSyntax regionSyntaxOf(StringRef name) {
  return llvm::StringSwitch<RegionSyntax>(name)
      .Case("hlo.func", parseFunction)
      .Case("hlo.reduce", parseReduce)
      .Case("hlo.while", parseWhile)
      .Case("tf_device.replicate", parseReplicate)
      .Case("tf_executor.graph", parseGraph)
      .Case("tf_executor.island", parseIsland)
      .Default(nullptr);
}

ParseResult parseRegionAfterArguments(OpAsmParser &parser, OperationState &state) {
  Arguments arguments;
  return failure(parser.parseArgumentList(arguments, Delimiter::Paren, /*allowType=*/true) ||
                 parser.parseRegion(*state.addRegion(), arguments));
}

} // namespace tac::foreign
