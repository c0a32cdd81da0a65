#include "hardware/conditions.h"

#include "dialect/attributes.h"
#include "hardware/onnx_runtime.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

using namespace mlir;

namespace tac {
namespace {

using Names = google::protobuf::RepeatedPtrField<std::string>;

bool contains(const v1::Range &range, double value) {
  return (!range.has_min() || value >= range.min()) && (!range.has_max() || value <= range.max());
}

std::string number(double value) {
  std::string result;
  llvm::raw_string_ostream(result) << llvm::format("%.9g", value);
  return result;
}

std::string describe(const v1::Range &range) {
  if (!range.has_max())
    return "at least " + number(range.min());
  if (!range.has_min())
    return "at most " + number(range.max());
  return range.min() == range.max() ? number(range.min())
                                    : number(range.min()) + " to " + number(range.max());
}

std::string describe(const Names &names) { return printable(llvm::join(names, ", ")); }

bool allows(const Names &names, StringRef name) {
  return names.empty() || llvm::is_contained(names, name);
}

std::string describe(const v1::Condition::Operand &operand) {
  SmallVector<std::string> parts;
  if (operand.has_constant())
    parts.emplace_back(operand.constant() ? "is constant" : "is not constant");
  if (!operand.types().empty())
    parts.push_back("is one of " + describe(operand.types()));
  if (operand.has_rank())
    parts.push_back("has rank " + describe(operand.rank()));
  for (const v1::Condition::Dimension &dimension : operand.dimensions())
    parts.push_back(text("has {0} in dimension {1}", describe(dimension.size()), dimension.axis()));
  if (operand.per_tensor() || operand.not_blockwise())
    parts.emplace_back(operand.per_tensor() ? "has one scale" : "is not quantized blockwise");
  return text("operand {0} {1}", operand.index(),
              parts.empty() ? "is present" : llvm::join(parts, " and "));
}

std::string describe(const v1::Condition &condition) {
  switch (condition.kind_case()) {
  case v1::Condition::kAttribute:
    return text("{0} is {1}", printable(condition.attribute().name()),
                condition.attribute().has_range() ? describe(condition.attribute().range())
                                                  : describe(condition.attribute().one_of()));
  case v1::Condition::kOperand:
    return describe(condition.operand());
  case v1::Condition::kConsumer:
    return "its one consumer is one of " + describe(condition.consumer().op());
  case v1::Condition::kPredicate:
    return v1::Condition::Predicate_Name(condition.predicate()) + " holds";
  case v1::Condition::kRunTimeInputs:
    return "the number of operands that are not constant is " +
           describe(condition.run_time_inputs());
  case v1::Condition::kInputs:
    return "the number of operands is " + describe(condition.inputs());
  case v1::Condition::kExpression:
    return printable(condition.expression());
  case v1::Condition::KIND_NOT_SET:
    break;
  }
  return "";
}

/// Such as " when padding is SAME". Without it, a limit would read as if it always held.
std::string describeScope(const v1::OpSupport &rule) {
  std::string scope;
  for (const v1::Condition &condition : rule.when())
    scope += (scope.empty() ? " when " : " and ") + describe(condition);
  return scope;
}

bool isSimpleBroadcast(const OpView &op) {
  const auto [low, high] =
      std::ranges::minmax({&op.input(0), &op.input(1)}, {}, &TensorFacts::rank);
  if (low->rank() == high->rank() || low->rank() <= 1)
    return true;
  if (high->rank() != 4)
    return false;
  const bool isSingle = high->dimension(0) == 1;
  if (low->rank() == 3)
    return isSingle;
  return (isSingle && low->elements() == 1) ||
         (low->dimension(0) == high->dimension(0) && low->dimension(1) == high->dimension(3));
}

std::string describe(ArrayRef<const TensorFacts *> tensors) {
  // A concatenation can have thousands of operands.
  constexpr size_t mostListed = 6;
  SmallVector<std::string> parts;
  for (const TensorFacts *tensor : tensors.take_front(mostListed))
    parts.push_back(tensor->absent
                        ? "none"
                        : text("{0}{1}[{2:$[x]}]", tensor->constant ? "constant " : "",
                               tensor->element.name, llvm::iterator_range(tensor->shape)));
  return llvm::join(parts, ", ") + (tensors.size() > mostListed ? ", ..." : "");
}

/// Tests conditions on one op. Sentences are made only if `sentences` is not null.
class Check {
public:
  Check(const Conditions &conditions, const OpView &op, const ModelFacts &facts,
        Sentences *sentences)
      : conditions(conditions), op(op), facts(facts), sentences(sentences) {}

  void checkVersion(const v1::OpSupport &rule) {
    const std::optional<int64_t> version =
        rule.has_min_version() || rule.has_max_version() ? versionOf(op) : std::nullopt;
    if (!version)
      return;
    v1::Range versions;
    if (rule.has_min_version())
      versions.set_min(rule.min_version());
    if (rule.has_max_version())
      versions.set_max(rule.max_version());
    expectIn(versions, static_cast<double>(*version),
             [&] { return isOnnxOp(op) ? "the opset" : "the op's version"; });
  }

  void check(const v1::Condition &condition) {
    const auto countInputs = [&](auto isCounted) {
      return static_cast<double>(llvm::count_if(op.inputs, isCounted));
    };
    switch (condition.kind_case()) {
    case v1::Condition::kAttribute:
      check(condition.attribute());
      break;
    case v1::Condition::kOperand:
      check(condition.operand());
      break;
    case v1::Condition::kConsumer:
      check(condition.consumer());
      break;
    case v1::Condition::kPredicate:
      check(condition.predicate());
      break;
    case v1::Condition::kRunTimeInputs:
      expectIn(condition.run_time_inputs(),
               countInputs([](const TensorFacts *input) { return !input->constant; }),
               [] { return "the number of operands that are not constant"; });
      break;
    case v1::Condition::kInputs:
      expectIn(condition.inputs(),
               countInputs([](const TensorFacts *input) { return !input->absent; }),
               [] { return "the number of operands"; });
      break;
    case v1::Condition::kExpression:
      expect(conditions.expressionOf(condition).holdsFor(op, facts).value_or(true),
             [&] { return text("it must hold that {0}", printable(condition.expression())); });
      break;
    case v1::Condition::KIND_NOT_SET:
      break;
    }
  }

  bool passes = true;

private:
  template <typename Sentence>
  void expect(bool holds, Sentence sentence) {
    if (!holds && sentences)
      sentences->emplace_back(sentence());
    passes &= holds;
  }

  template <typename Subject>
  void expectIn(const v1::Range &range, double value, Subject subject) {
    expect(contains(range, value), [&] {
      return text("{0} is {1}, and must be {2}", subject(), number(value), describe(range));
    });
  }

  void check(const v1::Condition::Attribute &rule) {
    const Attribute value = op.attribute(rule.name());
    const auto name = [&] { return printable(rule.name()); };
    if (const auto integer = integerOf(value))
      expectIn(rule.range(), static_cast<double>(*integer), name);
    else if (auto real = dyn_cast_if_present<FloatAttr>(value))
      expectIn(rule.range(), real.getValueAsDouble(), name);
    else if (value)
      expect(allows(rule.one_of(), op.word(rule.name())), [&] {
        return text("{0} is {1}, and must be one of {2}", name(), quote(op.word(rule.name())),
                    describe(rule.one_of()));
      });
  }

  void check(const v1::Condition::Operand &rule) {
    const TensorFacts &operand = op.input(rule.index());
    if (operand.absent)
      return;
    expect(!rule.has_constant() || operand.constant == rule.constant(), [&] {
      return text("operand {0} must {1}be constant", rule.index(), rule.constant() ? "" : "not ");
    });
    expect(allows(rule.types(), operand.element.name), [&] {
      return text("operand {0} is {1}, and must be one of {2}", rule.index(), operand.element.name,
                  describe(rule.types()));
    });
    expect(!rule.per_tensor() || !operand.perChannel,
           [&] { return text("operand {0} has many scales, and must have one", rule.index()); });
    expect(!rule.not_blockwise() || !operand.blockwise,
           [&] { return text("operand {0} must not be quantized blockwise", rule.index()); });
    expectIn(rule.rank(), static_cast<double>(operand.rank()),
             [&] { return text("the rank of operand {0}", rule.index()); });
    for (const v1::Condition::Dimension &dimension : rule.dimensions())
      expectIn(dimension.size(), static_cast<double>(operand.dimension(dimension.axis())), [&] {
        return text("dimension {0} of operand {1}", dimension.axis(), rule.index());
      });
  }

  void check(const v1::Condition::Consumer &rule) {
    for (const TensorFacts *result : op.outputs) {
      const auto isAllowed = [&](Operation *user) {
        const OpView view = facts.view(user);
        const bool isOnePart = view.decomposition &&
                               view.decomposition->kind == Decomposition::Kind::Equivalent &&
                               view.decomposition->parts.size() == 1;
        return (allows(rule.op(), view.type) ||
                (isOnePart && allows(rule.op(), view.decomposition->parts.front().type))) &&
               allows(rule.result_types(), view.output().element.name);
      };
      const SmallVector<Operation *> users = facts.usersOf(result->value);
      expect(users.size() == 1 && isAllowed(users.front()), [&] {
        return text(
            "its result must have one consumer, which is one of {0}{1}", describe(rule.op()),
            rule.result_types().empty() ? "" : " and yields " + describe(rule.result_types()));
      });
    }
  }

  void check(v1::Condition::Predicate predicate) {
    if (predicate == v1::Condition::PREDICATE_SIMPLE_BROADCAST)
      expect(isSimpleBroadcast(op), [&] {
        return text("it cannot broadcast [{0:$[x]}] with [{1:$[x]}]; unequal ranks above 1 must be "
                    "[1xHxWxC] with rank 3 or with [1x1], or [BxHxWxC] with [BxC]",
                    llvm::iterator_range(op.input(0).shape),
                    llvm::iterator_range(op.input(1).shape));
      });
    else if (predicate == v1::Condition::PREDICATE_UNGROUPED)
      expect(op.input(0).dimension(-1) == op.input(1).dimension(-1),
             [] { return "the convolution is grouped"; });
  }

  const Conditions &conditions;
  const OpView &op;
  const ModelFacts &facts;
  Sentences *sentences;
};

} // namespace

const Expression &Conditions::expressionOf(const v1::Condition &condition) const {
  const auto [known, isNew] = expressions.try_emplace(&condition);
  if (isNew)
    known->second = Expression::parse(condition.expression()).value();
  return known->second;
}

bool Conditions::applies(const v1::OpSupport &rule, const OpView &op,
                         const ModelFacts &facts) const {
  return llvm::all_of(rule.when(), [&](const v1::Condition &condition) {
    if (condition.has_expression())
      return expressionOf(condition).holdsFor(op, facts).value_or(false);
    if ((condition.has_attribute() && !op.attribute(condition.attribute().name())) ||
        (condition.has_operand() && op.input(condition.operand().index()).absent))
      return false;
    Check check(*this, op, facts, nullptr);
    check.check(condition);
    return check.passes;
  });
}

bool Conditions::passes(const v1::OpSupport &rule, const OpView &op, const ModelFacts &facts,
                        Sentences *sentences) const {
  Sentences own;
  Check check(*this, op, facts, sentences ? &own : nullptr);
  check.checkVersion(rule);
  for (const v1::Condition &condition : rule.require())
    check.check(condition);
  const bool requiresNothing =
      rule.require().empty() && !rule.has_min_version() && !rule.has_max_version();
  const bool alwaysObjects = requiresNothing && rule.outcome() != v1::OUTCOME_UNSPECIFIED;
  if (!sentences || (check.passes && !alwaysObjects))
    return check.passes && !alwaysObjects;

  if (!rule.reason().empty())
    sentences->push_back(text("{0} ({1})", printable(rule.reason()), describeOp(rule, op)));
  else if (alwaysObjects)
    sentences->push_back("a rule excludes the op" + describeScope(rule));
  else
    for (const std::string &sentence : own)
      sentences->push_back(sentence + describeScope(rule));
  return false;
}

std::string Conditions::describeOp(const v1::OpSupport &rule, const OpView &op) const {
  std::string words = text("here {0} -> {1}", describe(op.inputs), describe(op.outputs));
  SetVector<StringRef> attributes;
  for (const auto *conditions : {&rule.when(), &rule.require()})
    for (const v1::Condition &condition : *conditions)
      if (condition.has_expression())
        attributes.insert_range(expressionOf(condition).attributes());
      else if (condition.has_attribute())
        attributes.insert(condition.attribute().name());
  for (const StringRef name : attributes)
    if (const std::optional<int64_t> integer = integerOf(op.attribute(name)))
      words += text(", {0} {1}", printable(name), *integer);
    else if (!op.word(name).empty())
      words += text(", {0} {1}", printable(name), quote(op.word(name)));
  return words;
}

} // namespace tac
