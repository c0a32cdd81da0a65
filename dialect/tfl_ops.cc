// The syntax and verifiers that TableGen cannot express.

#include "dialect/tfl_ops.h"
#include "dialect/wrapped_op.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::tfl {
namespace {

LogicalResult verifyConstant(Operation *op, Attribute value) {
  auto elements = dyn_cast<ElementsAttr>(value);
  const Type result = op->getResult(0).getType();
  // A splat fills any shape, and TensorFlow does not mind which it is written with.
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
  if (dense && dense.isSplat() && cast<ShapedType>(result).hasStaticShape())
    return success();
  if (elements && failed(verifyCompatibleShape(elements.getType(), result)))
    return op->emitOpError() << "holds a " << elements.getType() << " but returns a " << result;
  return success();
}

LogicalResult verifyYieldCount(Operation *op, Region &region, StringRef role, size_t expected) {
  const size_t actual = region.empty() ? 0 : region.front().back().getNumOperands();
  if (actual != expected)
    return op->emitOpError() << role << " yields " << actual << " values, not " << expected;
  return success();
}

} // namespace

ParseResult parseShortForm(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand, 2> operands;
  if (succeeded(parser.parseOptionalLParen())) {
    if (parser.parseOperandList(operands) || parser.parseRParen())
      return failure();
    return parser.parseGenericOperationAfterOpName(state, ArrayRef(operands));
  }
  Type type;
  if (parser.parseOperandList(operands) || parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type))
    return failure();
  state.addTypes(type);
  return parser.resolveOperands(operands, type, state.operands);
}

void printShortForm(Operation *op, OpAsmPrinter &printer) {
  const Type type = op->getResult(0).getType();
  if (!llvm::all_of(op->getOperandTypes(), [&](Type operand) { return operand == type; })) {
    printer.printGenericOp(op, /*printOpName=*/false);
    return;
  }
  printer << ' ' << op->getOperands();
  printer.printOptionalAttrDict(op->getAttrDictionary().getValue());
  printer << " : " << type;
}

void YieldOp::build(OpBuilder & /*builder*/, OperationState & /*state*/) {}

LogicalResult ConstOp::verify() { return verifyConstant(*this, getValue()); }

LogicalResult QConstOp::verify() { return verifyConstant(*this, getValue()); }

LogicalResult WhileOp::verify() {
  const size_t carried = getNumOperands();
  if (getNumResults() != carried || getCond().getNumArguments() != carried ||
      getLoopBody().getNumArguments() != carried)
    return emitOpError() << "has " << carried
                         << " operands, and needs as many results and region arguments";
  return success(succeeded(verifyYieldCount(*this, getCond(), "condition", 1)) &&
                 succeeded(verifyYieldCount(*this, getLoopBody(), "body", carried)));
}

LogicalResult IfOp::verify() {
  for (Region *branch : getRegions())
    if (!branch->empty() && branch->getNumArguments() != 0)
      return emitOpError("branches take no arguments");
  return success(
      succeeded(verifyYieldCount(*this, getThenRegion(), "then branch", getNumResults())) &&
      succeeded(verifyYieldCount(*this, getElseRegion(), "else branch", getNumResults())));
}

LogicalResult ControlNodeOp::verify() {
  Block &body = getControlled().front();
  if (body.getNumArguments() != 0 || !llvm::hasNItems(body, 2) ||
      isa<ControlNodeOp>(body.front()) ||
      !llvm::equal(body.front().getResults(), body.back().getOperands()) ||
      !llvm::equal(body.front().getResultTypes(), getOutputs().getTypes()))
    return emitOpError("must hold one op, and yield and return its results");
  return success();
}

// %results, %token = tfl.control_node(%after...) {attributes} controls "generic.op"(...) : ...
ParseResult ControlNodeOp::parse(OpAsmParser &parser, OperationState &result) {
  const Type token = ControlType::get(parser.getContext());
  SmallVector<OpAsmParser::UnresolvedOperand> after;
  if (parser.parseOperandList(after, OpAsmParser::Delimiter::OptionalParen) ||
      parser.resolveOperands(after, token, result.operands) ||
      parser.parseOptionalAttrDictWithKeyword(result.attributes))
    return failure();

  Region &region = *result.addRegion();
  if (succeeded(parser.parseOptionalKeyword("controls"))) {
    Block &body = region.emplaceBlock();
    Operation *controlled = parseWrappedOp(parser, body);
    if (!controlled)
      return failure();
    OpBuilder builder(parser.getContext());
    builder.setInsertionPointToEnd(&body);
    YieldOp::create(builder, controlled->getLoc(), controlled->getResults());
    result.location = controlled->getLoc();
  } else if (parser.parseRegion(region)) {
    return failure();
  }
  ensureTerminator(region, parser.getBuilder(), result.location);
  llvm::append_range(result.types, region.front().back().getOperandTypes());
  result.addTypes(token);
  return parser.parseOptionalAttrDict(result.attributes);
}

void ControlNodeOp::print(OpAsmPrinter &printer) {
  if (!getAfter().empty())
    printer << '(' << getAfter() << ')';
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs());
  printer << " controls ";
  printer.printGenericOp(&getControlled().front().front());
}

} // namespace tac::tfl
