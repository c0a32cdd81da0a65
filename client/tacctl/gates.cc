#include "client/tacctl/gates.h"

#include "client/report/plan_totals.h"
#include "client/tacctl/flag_values.h"
#include "support/text.h"

namespace tac::cli {

absl::StatusOr<Gates> Gates::parse(const GateFlags &flags) {
  Gates gates{.mostPartitions = flags.partitions};
  if (!flags.latency.empty()) {
    const absl::StatusOr<double> us = parseDurationUs(flags.latency);
    TAC_RETURN_IF_ERROR(asUsage(at("--gate-latency", us.status())));
    gates.mostUs = *us;
  }
  if (!flags.offloaded.empty()) {
    const absl::StatusOr<double> share = parseShare(flags.offloaded);
    TAC_RETURN_IF_ERROR(asUsage(at("--gate-offloaded", share.status())));
    if (*share > 1)
      return badUsage("--gate-offloaded must be at most 100%");
    gates.leastOffloaded = *share;
  }
  return gates;
}

std::vector<std::string> Gates::failures(const v1::Plan &plan) const {
  // A value that equals its gate but for rounding passes.
  constexpr double rounding = 1 + 1e-12;
  const report::PlanTotals totals(plan);
  std::vector<std::string> sentences;
  if (mostUs && plan.predicted_us() > *mostUs * rounding)
    sentences.push_back(text("the predicted latency is {0}, {1} over the budget of {2}",
                             duration(plan.predicted_us()), duration(plan.predicted_us() - *mostUs),
                             duration(*mostUs)));
  if (mostPartitions && totals.partitions > *mostPartitions)
    sentences.push_back(text("it has {0}, and may have {1}",
                             counted(totals.partitions, "accelerator partition"), *mostPartitions));
  if (leastOffloaded && totals.offloadedShare() * rounding < *leastOffloaded)
    sentences.push_back(text("it offloads {0} of {1} ({2:P1}), and must offload {3:P1}",
                             totals.offloadedOps, counted(totals.ops, "op"),
                             totals.offloadedShare(), *leastOffloaded));
  return sentences;
}

absl::Status Gates::statusOf(const std::vector<std::string> &failures) {
  if (failures.empty())
    return absl::OkStatus();
  return gateFailed("gate failed: " + llvm::join(failures, "; "));
}

} // namespace tac::cli
