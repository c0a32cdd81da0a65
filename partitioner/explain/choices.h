#pragma once

#include "partitioner/explain/layout.h"
#include "partitioner/explain/losses.h"

#include <map>

namespace tac {

/// Tells, for an op, what each device would cost or why it cannot run there.
class Choices {
public:
  Choices(const ModelPlan &modelPlan, Losses losses);

  /// Sets the op's choices and its reason.
  void describe(const OpAddress &address, const Assignment &assignment,
                v1::Explanation::Op &message) const;

private:
  v1::Explanation::Choice choiceOf(const OpAddress &address, const Assignment &assignment,
                                   int device) const;
  std::string reasonFor(const v1::Explanation::Op &op) const;

  const ModelPlan &modelPlan;
  Losses losses;
  /// By graph, op and device, the constraints that keep the op off it.
  std::map<std::tuple<size_t, size_t, size_t>, std::vector<const Constraint *>> bans;
  /// The devices' limits, in words.
  std::string limits;
};

} // namespace tac
