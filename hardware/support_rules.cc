#include "hardware/support_rules.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "hardware/inheritance.h"
#include "hardware/onnx_runtime.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

using namespace mlir;

namespace tac {
namespace {

std::string describe(const TensorFacts &tensor) {
  const StringRef name = tensorName(tensor.value);
  return name.empty() ? "a tensor" : "tensor " + quote(name);
}

/// A rule with an outcome, or for some runtimes only, limits ops that other rules must name.
bool grantsSupport(const v1::OpSupport &rule) {
  return rule.outcome() == v1::OUTCOME_UNSPECIFIED && rule.only_on().empty();
}

bool holdsOn(const v1::OpSupport &rule, const std::string &runtime) {
  return rule.only_on().empty() || llvm::any_of(rule.only_on(), [&](const std::string &listed) {
           return sameName(listed, runtime) || sameName(listed, "LiteRT " + runtime);
         });
}

} // namespace

/// Tests one op, and the parts that it decomposes into.
class SupportRules::Check {
public:
  /// Sentences are made only if `objections` is not null.
  Check(const SupportRules &device, const ModelFacts &facts, std::vector<Objection> *objections)
      : device(device), settings(device.settings), facts(facts), objections(objections) {}

  void run(const OpView &op) {
    if (isOnnxOp(op) && settings.execution_provider().empty()) {
      object(v1::OUTCOME_REFUSES, nullptr, [] {
        return "the profile gives it no execution provider of ONNX Runtime (onnx_rule_set)";
      });
      return;
    }
    const auto own = rulesFor(op);
    for (const Rule &rule : llvm::concat<const Rule>(own, device.forEveryOp))
      if (rule.rule->even_if_refused())
        checkRule(op, rule);
    if (!isGranted(own) && op.decomposition && !needsOwnKernel(op)) {
      for (const Rule &rule : own)
        checkRule(op, rule);
      checkDecomposition(op);
      return;
    }
    if (!isGranted(own) || (isControlFlow(op.op) && !op.decomposition)) {
      refuseType(op, [&] { return text("it has no kernel for {0}", quote(op.type)); });
      return;
    }

    if (entry(operatorInfo(op.op), operator_field::hasUnknownFields))
      object(v1::OUTCOME_REFUSES, nullptr,
             [] { return "the op has options that this tool does not interpret"; });
    for (const TensorFacts *tensor : op.tensors()) {
      if (!op.partAttributes)
        checkRank(*tensor);
      checkTensor(op, *tensor, own);
    }
    if (!op.partAttributes)
      checkSingleBatch(op);
    for (const Rule &rule : llvm::concat<const Rule>(own, device.forEveryOp))
      if ((objections || !verdict.isRefused) && !rule.rule->even_if_refused())
        checkRule(op, rule);
  }

  bool hasKernelFor(const OpView &op) const { return isGranted(rulesFor(op)); }

  Verdict verdict;

private:
  using Rules = SmallVector<Rule, 8>;

  void record(v1::Outcome outcome) {
    verdict.fails |= outcome == v1::OUTCOME_FAILS;
    verdict.isWrong |= outcome == v1::OUTCOME_WRONG;
    verdict.isRefused |= outcome == v1::OUTCOME_REFUSES;
  }

  void report(Objection objection) {
    objection.sentence.insert(0, context);
    if (reported.insert(objection.sentence).second)
      objections->push_back(std::move(objection));
  }

  /// Objects for a setting of the whole device, which `origin` states. It may be null.
  template <typename Sentence>
  void object(v1::Outcome outcome, const v1::SupportRules *origin, Sentence sentence) {
    record(outcome);
    if (objections)
      report({outcome, sentence(), origin ? origin->evidence() : v1::EVIDENCE_UNSPECIFIED,
              origin ? origin->runtime() : ""});
  }

  /// The last layer that states a setting, or else the first.
  template <typename States>
  const v1::SupportRules *originOf(States states) const {
    for (const v1::SupportRules *layer : llvm::reverse(device.layers))
      if (std::invoke(states, *layer))
        return layer;
    return device.layers.front();
  }

  template <typename Sentence>
  void refuseType(const OpView &op, Sentence sentence) {
    const auto strikesIt = [&](const v1::SupportRules &layer) {
      return llvm::is_contained(layer.without(), op.type);
    };
    object(v1::OUTCOME_REFUSES, originOf(strikesIt), sentence);
  }

  static StringRef dialectOf(const OpView &op) { return op.op->getName().getDialectNamespace(); }

  /// A provider's rules name ONNX's ops, unless they opt for the decompositions.
  bool needsOwnKernel(const OpView &op) const {
    return isOnnxOp(op) && !op.is(OpKind::OnnxCall) &&
           !llvm::is_contained(settings.dialects(), "onnx");
  }

  static bool isGranted(ArrayRef<Rule> rules) {
    return llvm::any_of(rules, [](const Rule &rule) { return grantsSupport(*rule.rule); });
  }

  Rules rulesFor(const OpView &op) const {
    std::string pattern;
    if ((op.decomposition || isOnnxOp(op)) && !llvm::is_contained(settings.without(), op.type))
      pattern = (dialectOf(op) + ".*").str();
    else if (op.info->isCustom)
      pattern = "custom:*";
    else if (!StringRef(op.type).contains('.') && !op.is(OpKind::Builtin) &&
             !op.is(OpKind::CustomTf))
      pattern = "*";
    Rules own;
    for (const StringRef key : {StringRef(op.type), StringRef(pattern)})
      if (const auto found = device.byType.find(key); found != device.byType.end())
        llvm::append_range(own, found->second);
    return own;
  }

  /// No rule gives the device the op itself, so it must take each part of its decomposition.
  void checkDecomposition(const OpView &op) {
    const Decomposition &decomposition = *op.decomposition;
    // ONNX Runtime inlines a call before it asks any provider.
    if (!op.is(OpKind::OnnxCall) && !llvm::is_contained(settings.dialects(), dialectOf(op))) {
      object(v1::OUTCOME_REFUSES, nullptr,
             [&] { return text("it does not take the {0} dialect", quote(dialectOf(op))); });
      return;
    }
    if (llvm::is_contained(settings.without(), op.type) ||
        llvm::is_contained(settings.without(), (dialectOf(op) + ".*").str())) {
      refuseType(op, [&] { return text("it has no kernel for {0}", quote(op.type)); });
      return;
    }
    if (decomposition.kind == Decomposition::Kind::Similar) {
      refuseType(op, [&] {
        return text("it has no kernel for this {0}, which has no equivalent in tfl",
                    quote(op.type));
      });
      return;
    }
    for (const TensorFacts *tensor : op.tensors())
      checkRank(*tensor);
    checkSingleBatch(op);
    if (decomposition.parts.empty())
      for (const TensorFacts *result : op.outputs)
        checkTensor(op, *result, {});
    for (const OpView &part : decomposition.parts)
      if ((objections || !verdict.isRefused) && !takesAlternative(decomposition, part))
        checkPart(op, part);
  }

  void checkPart(const OpView &op, const OpView &part) {
    const bool isBody = op.decomposition->kind == Decomposition::Kind::Body;
    if (!isBody && !isGranted(rulesFor(part))) {
      refuseType(part, [&] {
        return text("it has no kernel for {0}, which {1} {2} in tfl", quote(op.type),
                    op.decomposition->parts.size() == 1 ? "is" : "needs", quote(part.type));
      });
      return;
    }
    const std::string outer = context;
    if (objections)
      context = isBody ? text("for {0} in its body, ", quote(part.type))
                       : text("{0}as {1}, ", outer, quote(part.type));
    const Verdict before = std::exchange(verdict, {});
    run(part);
    // Where a delegate refuses a composite, it is still applied to the composite's body.
    verdict.failsEvenIfRefused |= isBody && verdict.fails && !verdict.isRefused;
    verdict = {before.isRefused || verdict.isRefused, before.fails || verdict.fails,
               before.failsEvenIfRefused || verdict.failsEvenIfRefused,
               before.isWrong || verdict.isWrong};
    context = outer;
  }

  bool takesAlternative(const Decomposition &decomposition, const OpView &part) const {
    if (!decomposition.alternative)
      return false;
    OpView other = part;
    other.setKind(*decomposition.alternative);
    return device.accepts(other, facts);
  }

  void checkRank(const TensorFacts &tensor) {
    if (settings.has_max_rank() && tensor.rank() > settings.max_rank())
      object(v1::OUTCOME_REFUSES, originOf(&v1::SupportRules::has_max_rank), [&] {
        return text("{0} has rank {1}, and the limit is {2}", describe(tensor), tensor.rank(),
                    settings.max_rank());
      });
  }

  void checkTensor(const OpView &op, const TensorFacts &tensor, ArrayRef<Rule> own) {
    if (tensor.dynamic && !settings.dynamic_tensors())
      object(v1::OUTCOME_REFUSES, originOf(&v1::SupportRules::has_dynamic_tensors), [&] {
        return text("{0} is dynamic: its shape is known only at run time", describe(tensor));
      });
    if (tensor.constant || settings.types().empty() ||
        llvm::is_contained(settings.types(), tensor.element.name))
      return;
    const auto addsType = [&](const Rule &rule) {
      return llvm::is_contained(rule.rule->extra_types(), tensor.element.name);
    };
    if (llvm::any_of(own, addsType))
      return;
    const auto statesTypes = [](const v1::SupportRules &layer) { return !layer.types().empty(); };
    object(v1::OUTCOME_REFUSES, originOf(statesTypes), [&] {
      llvm::SetVector<StringRef> allowed(settings.types().begin(), settings.types().end());
      for (const Rule &rule : own)
        if (device.conditions.applies(*rule.rule, op, facts))
          allowed.insert_range(rule.rule->extra_types());
      return text("{0} is {1}, and must be one of {2}", describe(tensor), tensor.element.name,
                  printable(llvm::join(allowed, ", ")));
    });
  }

  /// A delegate compares batch sizes only once it has claimed its ops.
  void checkSingleBatch(const OpView &op) {
    if (!settings.single_batch())
      return;
    std::optional<int64_t> batch;
    for (const TensorFacts *tensor : op.tensors()) {
      if (tensor->constant || tensor->rank() == 0)
        continue;
      if (batch && *batch != tensor->shape[0])
        object(v1::OUTCOME_FAILS, originOf(&v1::SupportRules::has_single_batch),
               [&] { return text("it mixes batch sizes {0} and {1}", *batch, tensor->shape[0]); });
      batch = tensor->shape[0];
    }
  }

  void checkRule(const OpView &op, const Rule &entry) {
    const v1::OpSupport &rule = *entry.rule;
    // Wrong values come from details of an op that a converter has yet to choose.
    if (op.partAttributes && rule.outcome() == v1::OUTCOME_WRONG)
      return;
    Sentences sentences;
    if (!device.conditions.applies(rule, op, facts) ||
        device.conditions.passes(rule, op, facts, objections ? &sentences : nullptr))
      return;
    const v1::Outcome outcome =
        rule.outcome() == v1::OUTCOME_UNSPECIFIED ? v1::OUTCOME_REFUSES : rule.outcome();
    record(outcome);
    verdict.failsEvenIfRefused |= rule.even_if_refused();
    for (std::string &sentence : sentences)
      report(
          {outcome, std::move(sentence),
           rule.evidence() == v1::EVIDENCE_UNSPECIFIED ? entry.origin->evidence() : rule.evidence(),
           rule.only_on().empty() ? entry.origin->runtime() : llvm::join(rule.only_on(), ", ")});
  }

  const SupportRules &device;
  const v1::SupportRules &settings;
  const ModelFacts &facts;
  std::vector<Objection> *objections;
  /// Their sentences. An op with thousands of operands may have as many.
  llvm::StringSet<> reported;
  /// Starts each sentence about a part of the op.
  std::string context;
};

SupportRules::SupportRules(const v1::SupportRules &stated) {
  for (const v1::SupportRules *layer = &stated; layer; layer = baseOf(*layer))
    layers.insert(layers.begin(), layer);
  for (const v1::SupportRules *layer : layers) {
    overrideSettings(settings, *layer);
    settings.mutable_without()->MergeFrom(layer->without());
  }
  for (const v1::SupportRules *layer : layers) {
    for (const std::string &type : layer->without())
      byType.erase(type);
    for (const v1::OpSupport &rule : layer->ops()) {
      if (!holdsOn(rule, settings.runtime()))
        continue;
      if (rule.every_op())
        forEveryOp.push_back({&rule, layer});
      for (const std::string &type : rule.op())
        byType[type].push_back({&rule, layer});
    }
  }
}

Verdict SupportRules::judge(const OpView &op, const ModelFacts &facts) const {
  Check check(*this, facts, nullptr);
  check.run(op);
  return check.verdict;
}

bool SupportRules::hasKernelFor(const OpView &op, const ModelFacts &facts) const {
  return Check(*this, facts, nullptr).hasKernelFor(op);
}

bool SupportRules::acceptsWeightsOf(const OpView &op, const ModelFacts &facts) const {
  for (const TensorFacts *input : op.inputs)
    while (input->constant && !input->absent && !isLiteral(input->value.getDefiningOp())) {
      const OpView unpacker = facts.view(input->value.getDefiningOp());
      if (!accepts(unpacker, facts))
        return false;
      input = &unpacker.input(0);
    }
  return true;
}

std::vector<Objection> SupportRules::objections(const OpView &op, const ModelFacts &facts) const {
  std::vector<Objection> found;
  Check(*this, facts, &found).run(op);
  return found;
}

std::vector<std::string> SupportRules::refusals(const OpView &op, const ModelFacts &facts) const {
  std::vector<std::string> sentences;
  for (Objection &objection : objections(op, facts))
    sentences.push_back(std::move(objection.sentence));
  return sentences;
}

std::optional<int32_t> SupportRules::groupOf(const OpView &op) const {
  if (settings.single_batch())
    for (const TensorFacts *tensor : op.tensors())
      if (!tensor->constant && tensor->rank() > 0)
        return static_cast<int32_t>(std::min<int64_t>(tensor->shape[0], INT32_MAX));
  return std::nullopt;
}

} // namespace tac
