#pragma once

// Tests the conditions of support rules, and puts what they ask for into words.

#include "hardware/expression.h"

#include <tac/v1/profile.pb.h>

namespace tac {

/// One sentence for each way in which an op misses a condition, with the actual and allowed values.
using Sentences = std::vector<std::string>;

class Conditions {
public:
  /// The condition must be valid, and outlive this. It is parsed on first use, as a model has few
  /// of the ops that the rules speak of; so one object cannot serve several threads.
  const Expression &expressionOf(const v1::Condition &condition) const;

  /// Whether the op meets the rule's `when`, and has every operand and attribute that it names.
  bool applies(const v1::OpSupport &rule, const OpView &op, const ModelFacts &facts) const;

  /// Whether the op passes a rule that applies to it. `sentences` may be null.
  bool passes(const v1::OpSupport &rule, const OpView &op, const ModelFacts &facts,
              Sentences *sentences) const;

private:
  /// Such as "here f32[2x6], constant f32[6] -> f32[2x6]; axis is 1".
  std::string describeOp(const v1::OpSupport &rule, const OpView &op) const;

  mutable llvm::DenseMap<const v1::Condition *, Expression> expressions;
};

} // namespace tac
