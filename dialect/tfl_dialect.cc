#include "dialect/tfl_dialect.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Quant/IR/Quant.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/DialectImplementation.h>

using namespace mlir;

namespace {

FailureOr<SmallVector<int32_t>> parseIntList(AsmParser &parser) {
  SmallVector<int32_t> values;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                     [&] { return parser.parseInteger(values.emplace_back()); }))
    return failure();
  return values;
}

void printIntList(AsmPrinter &printer, ArrayRef<int32_t> values) {
  printer << '[' << values << ']';
}

} // namespace

#include <dialect/tfl_dialect.cc.inc>
#include <dialect/tfl_enums.cc.inc>

#define GET_ATTRDEF_CLASSES
#include <dialect/tfl_attrs.cc.inc>

#define GET_TYPEDEF_CLASSES
#include <dialect/tfl_types.cc.inc>

namespace tac::tfl {

void TFLDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include <dialect/tfl_attrs.cc.inc>
      >();
  addTypes<ControlType>();
  registerOps();
}

Attribute ConstBytesAttr::parse(AsmParser &parser, Type /*type*/) {
  std::string literal;
  if (parser.parseColon())
    return {};
  const SMLoc location = parser.getCurrentLocation();
  if (parser.parseString(&literal))
    return {};
  StringRef digits = literal;
  if (!digits.consume_front("0x"))
    return get(parser.getContext(), literal);
  std::string bytes;
  if (digits.size() % 2 != 0 || !llvm::tryGetFromHex(digits, bytes)) {
    parser.emitError(location, "expected pairs of hexadecimal digits after 0x");
    return {};
  }
  return get(parser.getContext(), bytes);
}

void ConstBytesAttr::print(AsmPrinter &printer) const {
  printer << " : \"0x" << llvm::toHex(getValue()) << '"';
}

} // namespace tac::tfl
