#include "hardware/expression.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace tac {
namespace {

using Kind = Expression::Kind;
using llvm::StringRef;

/// Profiles come from users, so the depth of recursion and the work for each op are bounded.
constexpr size_t longestSource = 1000;
constexpr int deepestNesting = 32;

/// Booleans are numbers. An attribute may be a number, a word or a list of numbers, and `Any`
/// stands for each.
enum class Type : std::uint8_t { Number, Word, Tensor, Numbers, Words, Tensors, Any };

StringRef nameOf(Type type) {
  constexpr std::array<StringRef, 7> names = {
      "a number",          "a word",      "a tensor", "a list of numbers", "a list of words",
      "a list of tensors", "an attribute"};
  return names[static_cast<size_t>(type)];
}

bool isCompatible(Type a, Type b) {
  const auto fits = [](Type type) {
    return type == Type::Number || type == Type::Word || type == Type::Numbers;
  };
  return a == b || (a == Type::Any && fits(b)) || (b == Type::Any && fits(a));
}

std::optional<Type> elementOf(Type list) {
  if (list == Type::Numbers || list == Type::Any)
    return Type::Number;
  if (list == Type::Words)
    return Type::Word;
  return list == Type::Tensors ? std::optional(Type::Tensor) : std::nullopt;
}

struct Name {
  StringRef spelling;
  Kind kind;
  Type result = Type::Number;
  /// Only functions have parameters.
  std::optional<Type> first = std::nullopt;
  std::optional<Type> second = std::nullopt;
};

constexpr auto variables = std::to_array<Name>({{"inputs", Kind::Inputs, Type::Tensors},
                                                {"outputs", Kind::Outputs, Type::Tensors},
                                                {"tensors", Kind::Tensors, Type::Tensors},
                                                {"op", Kind::OpType, Type::Word},
                                                {"version", Kind::Version},
                                                {"qdq", Kind::Qdq}});

constexpr auto properties = std::to_array<Name>({{"present", Kind::Present},
                                                 {"type", Kind::Type, Type::Word},
                                                 {"rank", Kind::Rank},
                                                 {"shape", Kind::Shape, Type::Numbers},
                                                 {"elements", Kind::Elements},
                                                 {"values", Kind::Values, Type::Numbers},
                                                 {"constant", Kind::Constant},
                                                 {"stored", Kind::Stored},
                                                 {"sparse", Kind::Sparse},
                                                 {"variable", Kind::Variable},
                                                 {"dynamic", Kind::Dynamic},
                                                 {"quantized", Kind::Quantized},
                                                 {"per_channel", Kind::PerChannel},
                                                 {"blockwise", Kind::Blockwise},
                                                 {"zero_point", Kind::ZeroPoint},
                                                 {"producer", Kind::Producer, Type::Word},
                                                 {"source", Kind::Source, Type::Tensor},
                                                 {"consumers", Kind::Consumers}});

/// Those without a first parameter take any list.
constexpr auto functions =
    std::to_array<Name>({{"all", Kind::All, Type::Number, std::nullopt, Type::Number},
                         {"any", Kind::Any, Type::Number, std::nullopt, Type::Number},
                         {"count", Kind::Count, Type::Number, std::nullopt, Type::Number},
                         {"len", Kind::Length},
                         {"min", Kind::Min, Type::Number, Type::Numbers},
                         {"max", Kind::Max, Type::Number, Type::Numbers},
                         {"range", Kind::Range, Type::Numbers, Type::Number},
                         {"bit", Kind::Bit, Type::Number, Type::Number, Type::Number},
                         {"extend", Kind::Extend, Type::Numbers, Type::Numbers, Type::Number},
                         {"reduced", Kind::Reduced, Type::Numbers, Type::Numbers, Type::Numbers},
                         {"bhwc", Kind::Bhwc, Type::Numbers, Type::Numbers}});

struct Operator {
  StringRef spelling;
  Kind kind;
  int precedence;
};

constexpr int notPrecedence = 3;
constexpr int negationPrecedence = 7;
constexpr auto operators = std::to_array<Operator>({{"or", Kind::Or, 1},
                                                    {"and", Kind::And, 2},
                                                    {"==", Kind::Equal, 4},
                                                    {"!=", Kind::NotEqual, 4},
                                                    {"<=", Kind::LessEqual, 4},
                                                    {">=", Kind::GreaterEqual, 4},
                                                    {"<", Kind::Less, 4},
                                                    {">", Kind::Greater, 4},
                                                    {"in", Kind::In, 4},
                                                    {"+", Kind::Add, 5},
                                                    {"-", Kind::Subtract, 5},
                                                    {"*", Kind::Multiply, 6},
                                                    {"/", Kind::Divide, 6},
                                                    {"%", Kind::Remainder, 6}});

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Precedence climbing. Each function adds nodes, and returns the index of the one that it made.
class Parser {
public:
  Parser(StringRef source, std::vector<Expression::Node> &nodes)
      : source(source), rest(source), nodes(nodes) {}

  absl::Status parseAll() {
    TAC_ASSIGN_OR_RETURN(const int root, parse(1));
    if (!ahead().empty())
      return fault("expected an operator");
    return checkType(root, Type::Number);
  }

private:
  using Parsed = absl::StatusOr<int>;

  absl::Status fault(const std::string &message) const {
    return invalid("column {0} of the expression: {1}", source.size() - ahead().size() + 1,
                   message);
  }

  absl::Status checkType(int node, Type wanted) const {
    return isCompatible(types[node], wanted)
               ? absl::OkStatus()
               : fault(text("expected {0}, and found {1}", nameOf(wanted), nameOf(types[node])));
  }

  /// `rest` without the spaces at its start.
  StringRef ahead() const { return rest.drop_while(llvm::isSpace); }
  StringRef nextName() const { return ahead().take_while(isNameCharacter); }

  bool consume(StringRef token) {
    if (!ahead().starts_with(token) || (isNameCharacter(token.front()) && nextName() != token))
      return false;
    rest = ahead().drop_front(token.size());
    return true;
  }

  absl::Status expect(StringRef token) {
    return consume(token) ? absl::OkStatus() : fault(text("expected '{0}'", token));
  }

  int add(Expression::Node node, Type type) {
    nodes.push_back(std::move(node));
    types.push_back(type);
    return static_cast<int>(nodes.size()) - 1;
  }

  absl::StatusOr<const Name *> consumeOneOf(llvm::ArrayRef<Name> known, StringRef noun) {
    for (const Name &name : known)
      if (consume(name.spelling))
        return &name;
    const auto spellings = llvm::map_to_vector(known, [](const Name &n) { return n.spelling; });
    return fault(
        text("{0} is no {1}; they are {2}", quote(nextName()), noun, llvm::join(spellings, ", ")));
  }

  Parsed parse(int precedence) {
    if (++depth > deepestNesting)
      return fault("it nests too deeply");
    TAC_ASSIGN_OR_RETURN(int left, parseUnary());
    while (true) {
      const auto *found = llvm::find_if(operators, [&](const Operator &candidate) {
        return candidate.precedence >= precedence && consume(candidate.spelling);
      });
      if (found == operators.end())
        break;
      TAC_ASSIGN_OR_RETURN(const int right, parse(found->precedence + 1));
      TAC_RETURN_IF_ERROR(checkOperands(found->kind, left, right));
      left = add({.kind = found->kind, .operands = {left, right}}, Type::Number);
    }
    --depth;
    return left;
  }

  absl::Status checkOperands(Kind kind, int left, int right) const {
    if (kind == Kind::Equal || kind == Kind::NotEqual)
      return checkType(right, types[left]);
    if (kind == Kind::In) {
      const std::optional<Type> element = elementOf(types[right]);
      return element ? checkType(left, *element) : fault("expected a list after 'in'");
    }
    TAC_RETURN_IF_ERROR(checkType(left, Type::Number));
    return checkType(right, Type::Number);
  }

  Parsed parseUnary() {
    const bool isNot = consume("not");
    if (!isNot && !consume("-"))
      return parsePostfix();
    const int zero = add({.kind = Kind::Number}, Type::Number);
    TAC_ASSIGN_OR_RETURN(const int operand, parse(isNot ? notPrecedence : negationPrecedence));
    TAC_RETURN_IF_ERROR(checkType(operand, Type::Number));
    return add({.kind = isNot ? Kind::Equal : Kind::Subtract, .operands = {zero, operand}},
               Type::Number);
  }

  Parsed parsePostfix() {
    TAC_ASSIGN_OR_RETURN(int node, parsePrimary());
    while (true) {
      if (consume(".")) {
        TAC_RETURN_IF_ERROR(checkType(node, Type::Tensor));
        TAC_ASSIGN_OR_RETURN(const Name *name, consumeOneOf(properties, "property of a tensor"));
        node = add({.kind = name->kind, .operands = {node}}, name->result);
      } else if (consume("[")) {
        TAC_RETURN_IF_ERROR(checkType(node, Type::Numbers));
        TAC_ASSIGN_OR_RETURN(const int index, parse(1));
        TAC_RETURN_IF_ERROR(checkType(index, Type::Number));
        TAC_RETURN_IF_ERROR(expect("]"));
        node = add({.kind = Kind::Index, .operands = {node, index}}, Type::Number);
      } else {
        return node;
      }
    }
  }

  Parsed parsePrimary() {
    if (consume("(")) {
      TAC_ASSIGN_OR_RETURN(const int inner, parse(1));
      TAC_RETURN_IF_ERROR(expect(")"));
      return inner;
    }
    if (consume("["))
      return parseList();
    if (consume("'")) {
      const StringRef word = rest.take_until([](char c) { return c == '\''; });
      rest = rest.drop_front(word.size());
      if (!consume("'"))
        return fault("the word has no closing quote");
      return add({.kind = Kind::Word, .word = word.str()}, Type::Word);
    }
    const StringRef digits =
        ahead().take_while([](char c) { return llvm::isDigit(c) || c == '.'; });
    if (double number = 0; !digits.empty() && llvm::to_float(digits, number)) {
      rest = ahead().drop_front(digits.size());
      return add({.kind = Kind::Number, .number = number}, Type::Number);
    }
    return nextName().empty() ? fault("expected a value") : parseName();
  }

  Parsed parseList() {
    Expression::Node list{.kind = Kind::List};
    bool hasWords = false;
    do {
      TAC_ASSIGN_OR_RETURN(const int element, parse(1));
      hasWords |= list.operands.empty() && types[element] == Type::Word;
      TAC_RETURN_IF_ERROR(checkType(element, hasWords ? Type::Word : Type::Number));
      list.operands.push_back(element);
    } while (consume(","));
    TAC_RETURN_IF_ERROR(expect("]"));
    return add(std::move(list), hasWords ? Type::Words : Type::Numbers);
  }

  Parsed parseName() {
    const StringRef name = nextName();
    for (const auto &[prefix, kind] :
         {std::pair(StringRef("in"), Kind::Input), std::pair(StringRef("out"), Kind::Output)})
      if (uint16_t index = 0; name.starts_with(prefix) &&
                              llvm::to_integer(name.drop_front(prefix.size()), index, 10) &&
                              consume(name))
        return add({.kind = kind, .number = static_cast<double>(index)}, Type::Tensor);
    if (consume("attr")) {
      TAC_RETURN_IF_ERROR(expect("."));
      const StringRef attribute = nextName();
      if (attribute.empty() || !consume(attribute))
        return fault("expected the name of an attribute");
      return add({.kind = Kind::Attribute, .word = attribute.str()}, Type::Any);
    }
    if (name == "t" && !itemType)
      return fault("t has a value only in the condition of all, any or count");
    if (itemType && consume("t"))
      return add({.kind = Kind::Item}, *itemType);
    if (ahead().drop_front(name.size()).ltrim().starts_with("("))
      return parseCall();
    TAC_ASSIGN_OR_RETURN(const Name *variable,
                         consumeOneOf(variables, "name but inN, outN and attr.NAME"));
    return add({.kind = variable->kind}, variable->result);
  }

  Parsed parseCall() {
    TAC_ASSIGN_OR_RETURN(const Name *function, consumeOneOf(functions, "function"));
    TAC_RETURN_IF_ERROR(expect("("));
    TAC_ASSIGN_OR_RETURN(const int first, parse(1));
    if (function->first)
      TAC_RETURN_IF_ERROR(checkType(first, *function->first));
    else if (!elementOf(types[first]))
      return fault("expected a list");
    Expression::Node call{.kind = function->kind, .operands = {first}};
    if (function->second) {
      const bool isLoop = !function->first;
      if (isLoop && itemType)
        return fault("all, any and count cannot be nested");
      const std::optional<Type> outer = itemType;
      itemType = isLoop ? elementOf(types[first]) : outer;
      TAC_RETURN_IF_ERROR(expect(","));
      TAC_ASSIGN_OR_RETURN(const int second, parse(1));
      TAC_RETURN_IF_ERROR(checkType(second, *function->second));
      call.operands.push_back(second);
      itemType = outer;
    }
    TAC_RETURN_IF_ERROR(expect(")"));
    return add(std::move(call), function->result);
  }

  StringRef source;
  StringRef rest;
  std::vector<Expression::Node> &nodes;
  /// One for each node.
  std::vector<Type> types;
  /// The type of `t`, within the condition of all, any or count.
  std::optional<Type> itemType;
  int depth = 0;
};

} // namespace

absl::StatusOr<Expression> Expression::parse(StringRef source) {
  if (source.size() > longestSource)
    return invalid("the expression has {0} characters, and the limit is {1}", source.size(),
                   longestSource);
  Expression expression;
  TAC_RETURN_IF_ERROR(Parser(source, expression.nodes).parseAll());
  return expression;
}

std::vector<StringRef> Expression::attributes() const {
  std::vector<StringRef> names;
  for (const Node &node : nodes)
    if (node.kind == Kind::Attribute && !llvm::is_contained(names, node.word))
      names.emplace_back(node.word);
  return names;
}

} // namespace tac
