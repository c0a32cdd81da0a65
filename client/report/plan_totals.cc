#include "client/report/plan_totals.h"

#include "support/text.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::report {

std::string hostOf(const v1::Plan &plan) { return plan.host().empty() ? "CPU" : plan.host(); }

PlanTotals::PlanTotals(const v1::Plan &plan) {
  const std::string host = hostOf(plan);
  for (const v1::Plan::Graph &graph : plan.graphs())
    for (const v1::Plan::Partition &partition : graph.partitions()) {
      ops += partition.ops_size();
      if (sameName(partition.device(), host))
        continue;
      offloadedOps += partition.ops_size();
      ++partitions;
      if (!llvm::is_contained(devices, partition.device()))
        devices.push_back(partition.device());
    }
}

std::optional<double> baselineUs(const v1::Plan &plan, llvm::StringRef strategy) {
  for (const v1::Plan::Baseline &baseline : plan.baselines())
    if (baseline.strategy() == strategy && baseline.has_predicted_us())
      return baseline.predicted_us();
  return std::nullopt;
}

} // namespace tac::report
