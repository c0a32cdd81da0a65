#include "client/report/plan_totals.h"

#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace tac::report {
namespace {

std::string describePartitions(const v1::Plan::Alternative &plan) {
  if (plan.partitions() == 0)
    return "every op on the host";
  std::string devices;
  for (int left = plan.devices_size(); const std::string &device : plan.devices()) {
    devices += device;
    if (--left > 0)
      devices += left > 1 ? ", " : " and ";
  }
  return text("{0} on the {1}{2}", counted(plan.partitions(), "partition"), printable(devices),
              plan.stock_follows() ? " that the stock delegate follows" : "");
}

} // namespace

std::string hostOf(const v1::Plan &plan) { return plan.host().empty() ? "CPU" : plan.host(); }

PlanTotals::PlanTotals(const v1::Plan &plan) {
  const std::string host = hostOf(plan);
  for (const v1::Plan::Graph &graph : plan.graphs())
    add(graph, host);
}

PlanTotals::PlanTotals(const v1::Plan &plan, const v1::Plan::Graph &graph) {
  add(graph, hostOf(plan));
}

void PlanTotals::add(const v1::Plan::Graph &graph, llvm::StringRef host) {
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

const v1::Plan::Baseline *stockBaseline(const v1::Plan &plan) {
  for (const v1::Plan::Baseline &baseline : plan.baselines())
    if (baseline.strategy() == "stock" && baseline.has_predicted_us())
      return &baseline;
  return nullptr;
}

const v1::DelegateFault *faultOf(const v1::Plan &plan, const v1::Plan::Baseline &baseline) {
  for (const v1::DelegateFault &fault : plan.delegate_faults())
    if (fault.device() == baseline.device())
      return &fault;
  return nullptr;
}

std::string describeStockSetting(const v1::Plan &plan, const v1::Plan::Baseline &stock) {
  return text(stock.device() == hostOf(plan) ? "the {0} alone" : "the {0} delegate",
              printable(stock.device()));
}

double gainOverStock(const v1::Plan &plan, const v1::Plan::Baseline &stock) {
  return stock.predicted_us() > 0 ? 1 - (plan.predicted_us() / stock.predicted_us()) : 0;
}

std::string verdictOn(const v1::Plan &plan) {
  const v1::Plan::Baseline *stock = stockBaseline(plan);
  if (!stock)
    return "";
  const std::string setting = describeStockSetting(plan, *stock);
  const double gain = gainOverStock(plan, *stock);
  if (const v1::DelegateFault *fault = faultOf(plan, *stock))
    return text(
        "The fastest stock setting, {0}, gives wrong values in {1}. It is predicted to take "
        "{2}, and this plan {3}.",
        setting, counted(fault->wrong_ops(), "op"), milliseconds(stock->predicted_us()),
        milliseconds(plan.predicted_us()));
  if (gain > negligibleGain)
    return text("This plan is predicted to take {0} less time than the best stock setting, {1}.",
                percentage(gain), setting);
  return text("The best stock setting, {0}, is predicted to be {1} this plan.{2}", setting,
              gain < -negligibleGain ? "faster than" : "as fast as",
              stock->ignores_constraints() ? " It ignores your constraints." : "");
}

std::string describeAlternative(const v1::Plan &plan) {
  if (plan.has_fastest()) {
    const double us = plan.fastest().predicted_us();
    return text("The fastest plan, with {0}, is predicted to take {1} less time: {2}.",
                describePartitions(plan.fastest()),
                percentage(us < plan.predicted_us() ? 1 - (us / plan.predicted_us()) : 0),
                milliseconds(us));
  }
  if (!plan.has_simpler())
    return "";
  const double us = plan.simpler().predicted_us();
  const double loss = us > plan.predicted_us() ? (us / plan.predicted_us()) - 1 : 0;
  return text("A simpler plan, with {0}, is predicted to take {1} more time: {2}.\n"
              "To get it, add --simplest-within {3:F0}%.",
              describePartitions(plan.simpler()), percentage(loss), milliseconds(us),
              std::ceil(100 * loss));
}

std::optional<double> baselineUs(const v1::Plan &plan, llvm::StringRef strategy) {
  for (const v1::Plan::Baseline &baseline : plan.baselines())
    if (baseline.strategy() == strategy && baseline.has_predicted_us())
      return baseline.predicted_us();
  return std::nullopt;
}

} // namespace tac::report
