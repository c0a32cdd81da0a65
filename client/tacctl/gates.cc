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
  for (const llvm::StringRef list : flags.memory)
    for (const llvm::StringRef flag : llvm::split(list, ',')) {
      const auto limit = parseLimit(flag, Limit::Memory);
      TAC_RETURN_IF_ERROR(asUsage(at("--gate-memory", limit.status())));
      gates.mostMemory.push_back(*limit);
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
  for (const v1::Constraints::DeviceLimits &limit : mostMemory) {
    const auto memory = llvm::find_if(plan.memory(), [&](const v1::Plan::Memory &own) {
      return sameName(own.device(), limit.device());
    });
    const auto most = static_cast<double>(limit.memory_bytes());
    // A mistyped device must not turn the gate off.
    if (memory == plan.memory().end())
      sentences.push_back(text("it gives no peak memory for a device {0}", quote(limit.device())));
    else if (memory->peak_bytes() > most)
      sentences.push_back(text("the predicted peak memory on {0} is {1}, over the budget of {2}",
                               printable(memory->device()), byteSize(memory->peak_bytes()),
                               byteSize(most)));
  }
  return sentences;
}

absl::Status Gates::statusOf(const std::vector<std::string> &failures) {
  if (failures.empty())
    return absl::OkStatus();
  return gateFailed("gate failed: " + llvm::join(failures, "; "));
}

} // namespace tac::cli
