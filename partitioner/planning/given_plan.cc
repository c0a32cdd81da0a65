#include "partitioner/planning/given_plan.h"

#include "hardware/profile.h"
#include "partitioner/search/messages.h"
#include "partitioner/search/verifier.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

absl::StatusOr<int> deviceNamed(const ModelProblem &problem, StringRef name) {
  TAC_ASSIGN_OR_RETURN(const v1::Device *device, findDevice(problem.profile(), name));
  for (const auto [index, target] : llvm::enumerate(problem.targets()))
    if (&target.device == device)
      return static_cast<int>(index);
  return invalid("{0} is not among the devices to use", device->name());
}

/// The verifier finds this too, but cannot say why.
absl::Status checkRunsOn(const ModelProblem &problem, size_t graph, int op, int device) {
  if (problem.constrained().graphs[graph].ops[op].runsOn(device))
    return absl::OkStatus();
  const Target &target = problem.targets()[device];
  for (const int member : problem.membersOf(graph, op))
    if (!problem.unconstrained().graphs[graph].ops[member].runsOn(device))
      return invalid("{0}",
                     describeRefusal(problem.facts(), problem.regions()[graph], member, target));
  for (const Constraint &constraint : problem.constraints()) {
    search::Problem alone = problem.unconstrained();
    constraint.apply(alone);
    // The last constraint of a split model merges ops, and so numbers them as the plan does.
    const bool isMerged = problem.needs().split && &constraint == &problem.constraints().back();
    for (const int member : isMerged ? SmallVector<int, 1>{op} : problem.membersOf(graph, op))
      if (!alone.graphs[graph].ops[member].runsOn(device))
        return invalid("op {0} on {1} breaks the constraint: {2}", op, target.device.name(),
                       constraint.description);
  }
  return absl::OkStatus();
}

absl::Status addPartition(const ModelProblem &problem, size_t graph,
                          const v1::Plan::Partition &given, search::Schedule &schedule) {
  TAC_ASSIGN_OR_RETURN(const int device, deviceNamed(problem, given.device()));
  if (given.ops().empty())
    return invalid("it has no ops");
  // The host's work is cut by inference type later, where the outputs need that.
  if (schedule.empty() || device != search::host || schedule.back().device != search::host)
    schedule.push_back({device});
  const size_t count = problem.constrained().graphs[graph].ops.size();
  for (const uint32_t op : given.ops()) {
    if (op >= count)
      return invalid("there is no op {0}: the graph has {1}", op, counted(count, "op"));
    TAC_RETURN_IF_ERROR(checkRunsOn(problem, graph, static_cast<int>(op), device));
    schedule.back().ops.push_back(static_cast<int>(op));
  }
  return absl::OkStatus();
}

absl::StatusOr<search::Schedule> readGraph(const ModelProblem &problem, size_t graph,
                                           const v1::Plan::Graph &given) {
  if (!given.fingerprint().empty() && given.fingerprint() != problem.fingerprintOf(graph))
    return invalid("the fingerprint differs, so the plan was made for another model, or for other "
                   "outputs of this one, such as a split");
  if (given.fingerprint().empty() && !given.name().empty() &&
      given.name() != problem.regions()[graph].name)
    return invalid("the plan has the graph {0} in its place", quote(given.name()));
  search::Schedule schedule;
  for (const auto [index, partition] : llvm::enumerate(given.partitions()))
    TAC_RETURN_IF_ERROR(
        at(text("partition {0}", index), addPartition(problem, graph, partition, schedule)));
  return schedule;
}

absl::StatusOr<std::vector<search::Schedule>> readSchedules(const ModelProblem &problem,
                                                            const v1::Plan &given) {
  TAC_RETURN_IF_ERROR(search::checkFormatVersion(given));
  if (given.graphs_size() != std::ssize(problem.regions()))
    return invalid("it has {0}, and the model has {1}", counted(given.graphs_size(), "graph"),
                   problem.regions().size());
  std::vector<search::Schedule> schedules;
  for (const auto [index, region, graph] : llvm::enumerate(problem.regions(), given.graphs())) {
    absl::StatusOr<search::Schedule> schedule = readGraph(problem, index, graph);
    TAC_RETURN_IF_ERROR(at("graph " + quote(region.name), schedule.status()));
    schedules.push_back(*std::move(schedule));
  }
  // To the verifier, a broken plan is the product's own fault. Here it is bad input.
  if (const absl::Status status = search::verifyPartitions(problem.constrained(), schedules);
      !status.ok())
    return invalid("{0}", messageOf(status));
  return schedules;
}

} // namespace

absl::StatusOr<search::Solution> evaluateGivenPlan(const ModelProblem &problem,
                                                   const v1::Plan &given,
                                                   search::SolveOptions options) {
  if (options.strategy != search::Strategy::Best)
    return invalid("a job takes either a plan to apply or a strategy");
  auto schedules = readSchedules(problem, given);
  TAC_RETURN_IF_ERROR(at("the plan cannot be applied", schedules.status()));
  for (const search::Strategy strategy : search::allStrategies)
    if (nameOf(strategy) == given.strategy())
      options.strategy = strategy;
  return search::evaluate(problem.constrained(), *std::move(schedules), options);
}

} // namespace tac
