#include "hardware/support_rules.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "dialect/op_version.h"
#include "hardware/inheritance.h"
#include "support/status.h"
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

std::string describe(const TensorFacts &tensor) {
  const StringRef name = tensorName(tensor.value);
  return name.empty() ? "a tensor" : "tensor " + quote(name);
}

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

} // namespace

/// Tests one op. Sentences are made only if someone wants them.
class SupportRules::Check {
public:
  /// `context` goes before each sentence.
  Check(const OpView &op, const ModelFacts &facts, std::vector<std::string> *sentences,
        std::string context = "")
      : op(op), facts(facts), sentences(sentences), context(std::move(context)) {}

  bool run(const SupportRules &device) {
    const auto own = rulesFor(device);
    if (own.empty() && op.decomposition)
      return checkDecomposition(device);
    if (own.empty() || (isControlFlow(op.op) && !op.decomposition))
      return expect(false, [&] { return text("it has no kernel for {0}", quote(op.type)); });

    expect(!entry(operatorInfo(op.op), operator_field::hasUnknownFields),
           [] { return "the op has options that this tool does not interpret"; });
    for (const TensorFacts *tensor : op.tensors())
      checkTensor(*tensor, device.rules, own);
    if (device.rules.single_batch() && !op.partAttributes)
      checkSingleBatch();
    for (const v1::OpSupport *rule : own)
      if ((passes || sentences) && applies(*rule)) {
        scope = sentences ? describeScope(*rule) : "";
        checkRule(*rule);
      }
    return passes;
  }

private:
  template <typename Sentence>
  bool expect(bool holds, Sentence sentence) {
    if (!holds && sentences)
      if (std::string made = context + sentence() + scope; !llvm::is_contained(*sentences, made))
        sentences->push_back(std::move(made));
    passes &= holds;
    return holds;
  }

  StringRef dialect() const { return op.op->getName().getDialectNamespace(); }

  bool isStruck(const SupportRules &device) const {
    return llvm::is_contained(device.rules.without(), op.type) ||
           llvm::is_contained(device.rules.without(), (dialect() + ".*").str());
  }

  SmallVector<const v1::OpSupport *, 4> rulesFor(const SupportRules &device) const {
    std::string pattern;
    if (op.decomposition && !llvm::is_contained(device.rules.without(), op.type))
      pattern = (dialect() + ".*").str();
    else if (op.info->isCustom)
      pattern = "custom:*";
    else if (!StringRef(op.type).contains('.') && !op.is(OpKind::Builtin) &&
             !op.is(OpKind::CustomTf))
      pattern = "*";
    SmallVector<const v1::OpSupport *, 4> own;
    for (const StringRef key : {StringRef(op.type), StringRef(pattern)})
      if (const auto found = device.byType.find(key); found != device.byType.end())
        llvm::append_range(own, found->second);
    return own;
  }

  /// No rule names the op, so it is taken if all that it amounts to is.
  bool checkDecomposition(const SupportRules &device) {
    const Decomposition &decomposition = *op.decomposition;
    if (!expect(llvm::is_contained(device.rules.dialects(), dialect()),
                [&] { return text("it does not take the {0} dialect", quote(dialect())); }) ||
        !expect(!isStruck(device),
                [&] { return text("it has no kernel for {0}", quote(op.type)); }) ||
        !expect(decomposition.kind != Decomposition::Kind::Similar, [&] {
          return text("it has no kernel for this {0}, which has no equivalent in tfl",
                      quote(op.type));
        }))
      return false;
    for (const TensorFacts *tensor : op.tensors())
      checkRank(*tensor, device.rules);
    if (device.rules.single_batch())
      checkSingleBatch();
    if (decomposition.parts.empty())
      for (const TensorFacts *result : op.outputs)
        checkTensor(*result, device.rules, {});
    for (const OpView &part : decomposition.parts)
      if (passes || sentences)
        passes &= takesAlternative(part, device) || checkPart(part, device);
    return passes;
  }

  bool checkPart(const OpView &part, const SupportRules &device) {
    if (op.decomposition->kind == Decomposition::Kind::Body)
      return Check(part, facts, sentences,
                   sentences ? text("for {0} in its body, ", quote(part.type)) : "")
          .run(device);
    if (!expect(!Check(part, facts, nullptr).rulesFor(device).empty(), [&] {
          return text("it has no kernel for {0}, which {1} {2} in tfl", quote(op.type),
                      op.decomposition->parts.size() == 1 ? "is" : "needs", quote(part.type));
        }))
      return false;
    return Check(part, facts, sentences,
                 sentences ? text("{0}as {1}, ", context, quote(part.type)) : "")
        .run(device);
  }

  bool takesAlternative(const OpView &part, const SupportRules &device) const {
    if (!op.decomposition->alternative)
      return false;
    OpView other = part;
    other.setKind(*op.decomposition->alternative);
    return Check(other, facts, nullptr).run(device);
  }

  template <typename Subject>
  void expectIn(const v1::Range &range, double value, Subject subject) {
    expect(contains(range, value), [&] {
      return text("{0} is {1}, and must be {2}", subject(), number(value), describe(range));
    });
  }

  bool applies(const v1::OpSupport &rule) const {
    Check guard(op, facts, nullptr);
    for (const v1::Condition &condition : rule.when()) {
      if ((condition.has_attribute() && !op.attribute(condition.attribute().name())) ||
          (condition.has_operand() && op.input(condition.operand().index()).absent))
        return false;
      guard.check(condition);
    }
    return guard.passes;
  }

  void checkRank(const TensorFacts &tensor, const v1::SupportRules &rules) {
    expect(!rules.has_max_rank() || tensor.rank() <= rules.max_rank(), [&] {
      return text("{0} has rank {1}, and the limit is {2}", describe(tensor), tensor.rank(),
                  rules.max_rank());
    });
  }

  void checkTensor(const TensorFacts &tensor, const v1::SupportRules &rules,
                   ArrayRef<const v1::OpSupport *> own) {
    if (!op.partAttributes)
      checkRank(tensor, rules);
    expect(rules.dynamic_tensors() || !tensor.dynamic, [&] {
      return text("{0} is dynamic: its shape is known only at run time", describe(tensor));
    });
    if (tensor.constant || allows(rules.types(), tensor.element.name))
      return;
    SmallVector<StringRef> allowed(rules.types().begin(), rules.types().end());
    for (const v1::OpSupport *rule : own)
      for (const std::string &type : rule->extra_types())
        if (!llvm::is_contained(allowed, type))
          allowed.push_back(type);
    expect(llvm::is_contained(allowed, tensor.element.name), [&] {
      return text("{0} is {1}, and must be one of {2}", describe(tensor), tensor.element.name,
                  printable(llvm::join(allowed, ", ")));
    });
  }

  void checkSingleBatch() {
    std::optional<int64_t> batch;
    for (const TensorFacts *tensor : op.tensors()) {
      if (tensor->constant || tensor->rank() == 0)
        continue;
      expect(batch.value_or(tensor->shape[0]) == tensor->shape[0], [&] {
        return text("it mixes batch sizes {0} and {1}", batch.value_or(0), tensor->shape[0]);
      });
      batch = tensor->shape[0];
    }
  }

  void checkRule(const v1::OpSupport &rule) {
    // Only the ops of a .tflite file have versions.
    if ((rule.has_min_version() || rule.has_max_version()) && !op.partAttributes) {
      v1::Range versions;
      if (rule.has_min_version())
        versions.set_min(rule.min_version());
      if (rule.has_max_version())
        versions.set_max(rule.max_version());
      expectIn(versions, opVersion(op.op), [] { return "the op's version"; });
    }
    for (const v1::Condition &condition : rule.require())
      check(condition);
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
    case v1::Condition::KIND_NOT_SET:
      break;
    }
  }

  const OpView &op;
  const ModelFacts &facts;
  std::vector<std::string> *sentences;
  std::string context;
  /// Ends each sentence of a rule that applies only to some ops.
  std::string scope;
  bool passes = true;
};

SupportRules::SupportRules(const v1::SupportRules &stated) {
  const auto index = [&](const v1::SupportRules &source, const Names &struck) {
    for (const v1::OpSupport &rule : source.ops())
      for (const std::string &type : rule.op())
        if (!llvm::is_contained(struck, type))
          byType[type].push_back(&rule);
    overrideSettings(rules, source);
  };
  if (const v1::SupportRules *builtin = builtinRuleSet(stated.rule_set()))
    index(*builtin, stated.without());
  index(stated, Names());
  *rules.mutable_without() = stated.without();
}

bool SupportRules::accepts(const OpView &op, const ModelFacts &facts) const {
  return Check(op, facts, nullptr).run(*this);
}

std::vector<std::string> SupportRules::refusals(const OpView &op, const ModelFacts &facts) const {
  std::vector<std::string> sentences;
  Check(op, facts, &sentences).run(*this);
  return sentences;
}

std::optional<int32_t> SupportRules::groupOf(const OpView &op) const {
  if (rules.single_batch())
    for (const TensorFacts *tensor : op.tensors())
      if (!tensor->constant && tensor->rank() > 0)
        return static_cast<int32_t>(std::min<int64_t>(tensor->shape[0], INT32_MAX));
  return std::nullopt;
}

} // namespace tac
