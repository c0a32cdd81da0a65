#include "device/run_report.h"

#include "partitioner/problem/measured_costs.h"

#include <set>

namespace tac::device {
namespace {

constexpr double timingSeconds = 60;

template <typename Message>
void setTimes(const Trial &trial, Message &message) {
  message.set_median_us(trial.quantileUs(0.5));
  message.set_first_quartile_us(trial.quantileUs(0.25));
  message.set_third_quartile_us(trial.quantileUs(0.75));
}

std::string describe(const Trial &trial) {
  return text("it {0}: {1}", describeFault(*trial.fault), trial.detail);
}

void addPartitions(const v1::Plan &plan, const Trial &checked, llvm::ArrayRef<Node> nodes,
                   v1::RunReport &report) {
  const std::set<Operator> refused(checked.refused.begin(), checked.refused.end());
  std::map<Operator, v1::RunReport::Partition *> rows;
  for (const v1::Plan::Graph &graph : plan.graphs())
    for (const v1::Plan::Partition &partition : graph.partitions()) {
      v1::RunReport::Partition &row = *report.add_partitions();
      row.set_function(partition.function());
      row.set_device(partition.device());
      row.set_predicted_us(partition.predicted_us() * graph.runs());
      row.set_planned_ops(partition.operators_size());
      for (const v1::Plan::Operator &own : partition.operators()) {
        rows[{own.subgraph(), own.index()}] = &row;
        row.set_taken_ops(row.taken_ops() + !refused.contains({own.subgraph(), own.index()}));
      }
    }
  // XNNPACK may run several of the host's partitions as one node. They share it as predicted.
  const auto weightOf = [&](const Operator &own) {
    const auto found = rows.find(own);
    return found == rows.end()
               ? 0
               : (found->second->predicted_us() + 1e-3) / found->second->planned_ops();
  };
  double totalUs = 0;
  for (const Node &node : nodes) {
    double weights = 0;
    for (const Operator &own : node.operators)
      weights += weightOf(own);
    for (const Operator &own : node.operators)
      if (const auto row = rows.find(own); row != rows.end()) {
        const double us = node.us * node.calls * weightOf(own) / weights;
        row->second->set_measured_us(row->second->measured_us() + us);
        totalUs += us;
      }
  }
  for (v1::RunReport::Partition &row : *report.mutable_partitions())
    row.set_measured_us(totalUs > 0 ? row.measured_us() * report.median_us() / totalUs : 0);
}

} // namespace

absl::StatusOr<v1::RunReport> reportRun(Lab &lab, const Subject &subject, const v1::Plan *plan,
                                        const std::string &original, bool isTimed) {
  v1::RunReport report;
  report.set_source(lab.description());
  if (plan)
    report.set_predicted_us(plan->predicted_us());
  TAC_ASSIGN_OR_RETURN(const Trial checked, lab.check(subject));
  report.set_followed_plan(checked.hasRun() && checked.problems.empty());
  report.set_outputs_match(checked.isRight());
  report.set_output_error(checked.comparison.error);
  report.set_tolerance(checked.comparison.tolerance);
  report.mutable_problems()->Add(checked.problems.begin(), checked.problems.end());
  if (checked.fault)
    report.add_problems(describe(checked));
  if (!checked.hasRun() || !isTimed) {
    if (plan && checked.hasRun())
      addPartitions(*plan, checked, {}, report);
    return report;
  }

  std::vector<Subject> timed = {subject};
  const bool isLiteRt = lab.runtime() == Runtime::LiteRt;
  auto settings = stockSettings(original, isLiteRt && subject.usesGpu,
                                isLiteRt && plan && plan->builtin_host());
  for (const std::string &provider : checked.providers)
    settings.push_back({llvm::StringRef(provider).split("ExecutionProvider").first.str(),
                        {.file = original, .providers = {provider}}});
  for (const auto &[name, stock] : settings) {
    TAC_ASSIGN_OR_RETURN(const Trial trial, lab.check(stock));
    v1::RunReport::Stock &row = *report.add_stock();
    row.set_name(name);
    row.set_outputs_match(trial.isRight());
    if (trial.fault)
      row.set_failure(describe(trial));
    if (trial.hasRun()) {
      row.set_median_us(0);
      timed.push_back(stock);
    }
  }
  TAC_ASSIGN_OR_RETURN(const std::vector<Trial> times, lab.time(timed, timingSeconds));
  auto time = times.begin();
  report.set_runs(time->timesUs.size());
  setTimes(*time, report);
  for (v1::RunReport::Stock &row : *report.mutable_stock())
    if (row.has_median_us())
      setTimes(*++time, row);
  if (!plan)
    return report;

  Subject profiled = subject;
  profiled.isProfiled = true;
  TAC_ASSIGN_OR_RETURN(const std::vector<Trial> profile, lab.time(profiled, timingSeconds / 4));
  addPartitions(*plan, checked, profile.front().nodes, report);
  return report;
}

} // namespace tac::device
