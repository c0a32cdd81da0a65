#pragma once

#include "hardware/conditions.h"

namespace tac {

/// What a device's delegate does with one op.
struct Verdict {
  bool isTaken() const { return !isRefused && !fails && !isWrong; }
  /// The op harms a model that the stock delegate is applied to.
  bool isFault() const { return failsEvenIfRefused || (!isRefused && !isTaken()); }

  /// The delegate leaves the op to the host.
  bool isRefused = false;
  /// The delegate fails to start if it claims the op.
  bool fails = false;
  /// The delegate fails to start on any model that has the op, claimed or not.
  bool failsEvenIfRefused = false;
  /// If the delegate runs the op, the values are wrong.
  bool isWrong = false;
};

/// One rule that an op fails.
struct Objection {
  v1::Outcome outcome = v1::OUTCOME_REFUSES;
  /// States the actual and the allowed values.
  std::string sentence;
  v1::Evidence evidence = v1::EVIDENCE_UNSPECIFIED;
  /// What the evidence is about, such as "LiteRT 2.4.1". May be empty.
  std::string runtime;
};

/// Decides what an accelerator does with each op.
class SupportRules {
public:
  /// `stated` must be part of a checked profile, and outlive this.
  explicit SupportRules(const v1::SupportRules &stated);

  /// What the rules say of the whole device, with those of their rule sets. It has no `ops`.
  const v1::SupportRules &deviceWide() const { return settings; }

  /// What the rules cannot know; often empty.
  const std::string &unknown() const { return settings.unknown(); }

  /// Whether the device computes on tensors of this element type, such as "f32".
  bool takesType(llvm::StringRef element) const {
    return settings.types().empty() || llvm::is_contained(settings.types(), element);
  }

  Verdict judge(const OpView &op, const ModelFacts &facts) const;

  /// Whether the device runs the op, and computes it rightly.
  bool accepts(const OpView &op, const ModelFacts &facts) const {
    return judge(op, facts).isTaken();
  }

  /// Whether a rule gives the device the op as a whole, and not only the parts that it has.
  bool hasKernelFor(const OpView &op, const ModelFacts &facts) const;

  /// Whether the device also takes the ops that unpack the op's weights, such as a DENSIFY.
  bool acceptsWeightsOf(const OpView &op, const ModelFacts &facts) const;

  /// Empty if the device accepts the op.
  std::vector<Objection> objections(const OpView &op, const ModelFacts &facts) const;

  /// The sentences of `objections`.
  std::vector<std::string> refusals(const OpView &op, const ModelFacts &facts) const;

  /// Ops with unequal numbers cannot share a partition. Nothing if the device has no such rule.
  std::optional<int32_t> groupOf(const OpView &op) const;

private:
  class Check;

  struct Rule {
    const v1::OpSupport *rule;
    /// The rule set or profile that states it.
    const v1::SupportRules *origin;
  };

  /// The rule sets that the device builds on, the most basic first, and then its own rules.
  llvm::SmallVector<const v1::SupportRules *, 3> layers;
  v1::SupportRules settings;
  llvm::StringMap<llvm::SmallVector<Rule, 2>> byType;
  llvm::SmallVector<Rule> forEveryOp;
  Conditions conditions;
};

} // namespace tac
