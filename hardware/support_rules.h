#pragma once

#include "dialect/analysis/model_facts.h"

#include <tac/v1/profile.pb.h>

namespace tac {

/// Decides which ops an accelerator accepts.
class SupportRules {
public:
  /// `stated` must outlive this.
  explicit SupportRules(const v1::SupportRules &stated);

  /// What the rules cannot know; often empty.
  const std::string &unknown() const { return rules.unknown(); }

  bool accepts(const OpView &op, const ModelFacts &facts) const;

  /// Whether the device computes on tensors of this element type, such as "f32".
  bool takesType(llvm::StringRef element) const {
    return rules.types().empty() || llvm::is_contained(rules.types(), element);
  }

  /// One sentence for each rule that the op fails, with the actual and the allowed value.
  std::vector<std::string> refusals(const OpView &op, const ModelFacts &facts) const;

  /// Ops with unequal numbers cannot share a partition. Nothing if the device has no such rule.
  std::optional<int32_t> groupOf(const OpView &op) const;

private:
  class Check;

  /// Without `ops`.
  v1::SupportRules rules;
  llvm::StringMap<llvm::SmallVector<const v1::OpSupport *, 2>> byType;
};

} // namespace tac
