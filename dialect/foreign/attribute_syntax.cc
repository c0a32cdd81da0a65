#include "dialect/foreign/attribute_syntax.h"

#include "dialect/source_text.h"
#include "support/status.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac::foreign {
namespace {

using Integers = SmallVector<int64_t>;

class AttributeReader {
public:
  AttributeReader(OpAsmParser &parser, OperationState &state, StringRef name)
      : parser(parser), builder(parser.getBuilder()), state(state), name(name) {}

  ParseResult read(StringRef kind) {
    if (kind.consume_front("#"))
      return readEnum(kind);
    if (StringRef("<[{").contains(kind.front()))
      return readOwnAttribute(kind.front(), kind.drop_front());
    using Method = ParseResult (AttributeReader::*)();
    return (this->*llvm::StringSwitch<Method>(kind)
                       .Case("i32", &AttributeReader::readInteger<int32_t>)
                       .Case("i64", &AttributeReader::readInteger<int64_t>)
                       .Case("string", &AttributeReader::readString)
                       .Case("true", &AttributeReader::readTrue)
                       .Case("name", &AttributeReader::readName)
                       .Case("list", &AttributeReader::readList)
                       .Case("contraction", &AttributeReader::readContraction)
                       .Case("layouts", &AttributeReader::readLayouts)
                       .Case("precisions", &AttributeReader::readPrecisions)
                       .Case("float_format", &AttributeReader::readFloatFormat)
                       .Case("ranges", &AttributeReader::readRanges)
                       .Case("window", &AttributeReader::readWindow)
                       .Default(&AttributeReader::readAny))();
  }

private:
  ParseResult add(Attribute value) {
    state.addAttribute(name, value);
    return success();
  }

  Attribute own(const Twine &body) const {
    return OpaqueAttr::get(builder.getStringAttr(state.name.getDialectNamespace()), body.str(),
                           builder.getNoneType());
  }

  /// MHLO holds lists as tensors, where StableHLO has arrays.
  bool usesTensors() const { return state.name.getDialectNamespace() == "mhlo"; }

  Attribute listOf(ArrayRef<int64_t> values) const {
    return usesTensors() ? Attribute(builder.getI64TensorAttr(values))
                         : builder.getDenseI64ArrayAttr(values);
  }

  Attribute flagsOf(ArrayRef<int64_t> values) const {
    const SmallVector<bool> flags(values);
    if (!usesTensors())
      return builder.getDenseBoolArrayAttr(flags);
    return DenseElementsAttr::get(RankedTensorType::get({std::ssize(flags)}, builder.getI1Type()),
                                  ArrayRef(flags));
  }

  ParseResult eachInBrackets(function_ref<ParseResult()> element) {
    return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, element);
  }

  /// Appends, and takes `true` and `false` too.
  ParseResult parseIntegers(Integers &values) {
    return eachInBrackets([&]() -> ParseResult {
      const bool isTrue = succeeded(parser.parseOptionalKeyword("true"));
      values.push_back(isTrue ? 1 : 0);
      if (isTrue || succeeded(parser.parseOptionalKeyword("false")))
        return success();
      return parser.parseInteger(values.back());
    });
  }

  bool skipOpening(std::string &open) {
    const size_t depth = open.size();
    if (succeeded(parser.parseOptionalLess()))
      open += '<';
    else if (succeeded(parser.parseOptionalLSquare()))
      open += '[';
    else if (succeeded(parser.parseOptionalLBrace()))
      open += '{';
    else if (succeeded(parser.parseOptionalLParen()))
      open += '(';
    return open.size() > depth;
  }

  bool skipClosing(char opening) {
    if (opening == '<' || opening == '[')
      return succeeded(opening == '<' ? parser.parseOptionalGreater()
                                      : parser.parseOptionalRSquare());
    return succeeded(opening == '{' ? parser.parseOptionalRBrace() : parser.parseOptionalRParen());
  }

  bool skipWord() {
    std::string word;
    StringAttr symbol;
    int64_t number = 0;
    if (const OptionalParseResult found = parser.parseOptionalInteger(number); found.has_value())
      return succeeded(*found);
    return succeeded(parser.parseOptionalComma()) || succeeded(parser.parseOptionalEqual()) ||
           succeeded(parser.parseOptionalColon()) || succeeded(parser.parseOptionalQuestion()) ||
           succeeded(parser.parseOptionalKeywordOrString(&word)) ||
           succeeded(parser.parseOptionalSymbolName(symbol));
  }

  /// Appends the source from an opening bracket to its match.
  ParseResult parseBracketed(char bracket, std::string &source) {
    const char *first = parser.getCurrentLocation().getPointer();
    const char *last = first;
    std::string open;
    if (!skipOpening(open) || open[0] != bracket)
      return parser.emitError(SMLoc::getFromPointer(first), "expected '") << bracket << "'";
    while (!open.empty()) {
      last = parser.getCurrentLocation().getPointer();
      if (skipClosing(open.back()))
        open.pop_back();
      else if (!skipOpening(open) && !skipWord())
        return parser.emitError(parser.getCurrentLocation(), "expected a closing bracket");
    }
    source += withoutComments(StringRef(first, last + 1 - first));
    return success();
  }

  ParseResult readOwnAttribute(char bracket, StringRef mnemonic) {
    std::string body;
    if (parseBracketed(bracket, body))
      return failure();
    return add(own(mnemonic + (bracket == '[' ? "<" + body + ">" : body)));
  }

  ParseResult readEnum(StringRef mnemonic) {
    StringRef member;
    return parser.parseOptionalKeyword(&member) ? success() : add(own(mnemonic + " " + member));
  }

  template <typename Integer>
  ParseResult readInteger() {
    Integer value = 0;
    return failure(parser.parseInteger(value) ||
                   add(builder.getIntegerAttr(builder.getIntegerType(8 * sizeof(value)), value)));
  }

  ParseResult readString() {
    std::string value;
    return failure(parser.parseString(&value) || add(builder.getStringAttr(value)));
  }

  ParseResult readTrue() { return add(builder.getBoolAttr(true)); }

  ParseResult readName() {
    StringAttr symbol;
    return failure(parser.parseSymbolName(symbol) || add(symbol));
  }

  ParseResult readAny() {
    Attribute value;
    return failure(parser.parseAttribute(value) || add(value));
  }

  ParseResult readList() {
    Integers values;
    return failure(parseIntegers(values) || add(listOf(values)));
  }

  ParseResult readContraction() {
    std::vector<std::string> fields;
    for (const StringRef role : {"batching", "contracting"}) {
      if (parser.parseOptionalKeyword((role + "_dims").str()))
        continue;
      Integers left;
      Integers right;
      if (parser.parseEqual() || parseIntegers(left) || parser.parseKeyword("x") ||
          parseIntegers(right))
        return failure();
      std::ignore = parser.parseOptionalComma();
      if (!left.empty() || !right.empty())
        fields.push_back(text("lhs_{0}_dimensions = [{1}], rhs_{0}_dimensions = [{2}]", role,
                              llvm::iterator_range(left), llvm::iterator_range(right)));
    }
    return add(own("dot<" + llvm::join(fields, ", ") + ">"));
  }

  ParseResult readLayouts() {
    std::array<std::string, 3> layouts;
    return failure(parseBracketed('[', layouts[0]) || parser.parseKeyword("x") ||
                   parseBracketed('[', layouts[1]) || parser.parseArrow() ||
                   parseBracketed('[', layouts[2]) ||
                   add(own(text("conv<{0}x{1}->{2}>", layouts[0], layouts[1], layouts[2]))));
  }

  ParseResult readPrecisions() {
    SmallVector<Attribute> precisions;
    const auto element = [&] {
      StringRef member;
      const ParseResult result = parser.parseKeyword(&member);
      precisions.push_back(own("precision " + member));
      return result;
    };
    return failure(eachInBrackets(element) || add(builder.getArrayAttr(precisions)));
  }

  ParseResult readFloatFormat() {
    StringRef format;
    int32_t exponent = 0;
    int32_t mantissa = 0;
    if (parser.parseKeyword(&format) || !format.consume_front("e") ||
        format.consumeInteger(10, exponent) || !format.consume_front("m") ||
        format.getAsInteger(10, mantissa))
      return parser.emitError(parser.getNameLoc(), "expected a format such as e5m10");
    state.addAttribute("exponent_bits", builder.getI32IntegerAttr(exponent));
    state.addAttribute("mantissa_bits", builder.getI32IntegerAttr(mantissa));
    return success();
  }

  ParseResult readRanges() {
    Integers starts;
    Integers limits;
    Integers strides;
    const auto range = [&] {
      strides.push_back(1);
      return failure(
          parser.parseInteger(starts.emplace_back()) || parser.parseColon() ||
          parser.parseInteger(limits.emplace_back()) ||
          (succeeded(parser.parseOptionalColon()) && parser.parseInteger(strides.back())));
    };
    if (eachInBrackets(range))
      return failure();
    state.addAttribute("start_indices", listOf(starts));
    state.addAttribute("limit_indices", listOf(limits));
    state.addAttribute("strides", listOf(strides));
    return success();
  }

  ParseResult readPadding() {
    Integers values;
    const auto pair = [&] {
      return failure(parser.parseLSquare() || parser.parseInteger(values.emplace_back()) ||
                     parser.parseComma() || parser.parseInteger(values.emplace_back()) ||
                     parser.parseRSquare());
    };
    if (eachInBrackets(pair))
      return failure();
    const auto type = RankedTensorType::get({std::ssize(values) / 2, 2}, builder.getI64Type());
    return add(DenseElementsAttr::get(type, ArrayRef(values)));
  }

  ParseResult readWindow() {
    return parser.parseCommaSeparatedList(AsmParser::Delimiter::Braces, [&]() -> ParseResult {
      StringRef key;
      if (parser.parseKeyword(&key) || parser.parseEqual())
        return failure();
      name = llvm::StringSwitch<StringRef>(key)
                 .Case("stride", "window_strides")
                 .Case("pad", "padding")
                 .Case("lhs_dilate", "lhs_dilation")
                 .Case("rhs_dilate", "rhs_dilation")
                 .Case("reverse", "window_reversal")
                 .Default("");
      if (name.empty())
        return parser.emitError(parser.getNameLoc(), "has no window setting '") << key << "'";
      if (key != "reverse")
        return key == "pad" ? readPadding() : readList();
      Integers flags;
      return failure(parseIntegers(flags) || add(flagsOf(flags)));
    });
  }

  OpAsmParser &parser;
  Builder &builder;
  OperationState &state;
  StringRef name;
};

} // namespace

ParseResult parseAttributeSyntax(OpAsmParser &parser, OperationState &state, StringRef name,
                                 StringRef kind) {
  return AttributeReader(parser, state, name).read(kind);
}

} // namespace tac::foreign
