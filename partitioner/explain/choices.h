#pragma once

#include "partitioner/explain/layout.h"
#include "partitioner/explain/losses.h"

#include <map>

namespace tac {

/// Tells, for an op, what each device would cost or why it is out of the question.
class Choices {
public:
  Choices(const Placement &placement, Losses losses);

  /// Sets the op's choices and its reason.
  void describe(const OpAddress &address, const Seat &seat, v1::Explanation::Op &message) const;

private:
  v1::Explanation::Choice choiceOf(const OpAddress &address, const Seat &seat, int device) const;
  std::string reasonFor(const v1::Explanation::Op &op) const;

  const Placement &placement;
  Losses losses;
  /// By graph, op and device, the restrictions that keep the op off it.
  std::map<std::tuple<size_t, size_t, size_t>, std::vector<const Restriction *>> bans;
  /// The devices' limits, in words.
  std::string limits;
};

} // namespace tac
