#include "partitioner/planning/model_plan.h"

#include "partitioner/outlining/markers.h"
#include "partitioner/planning/given_plan.h"
#include "partitioner/planning/plan_message.h"
#include "partitioner/planning/simplest_plan.h"
#include "partitioner/planning/stock_following.h"
#include "partitioner/planning/strategies.h"
#include "partitioner/search/verifier.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>

using namespace mlir;

namespace tac {
namespace {

/// For a group of ops that share state, that of the op which takes longest on the host.
InferenceType typeOf(const ModelProblem &problem, size_t graph, int op) {
  const auto hostUs = [&](int member) {
    return problem.unconstrained().graphs[graph].ops[member].costUs[search::host];
  };
  const int heaviest = std::ranges::max(problem.membersOf(graph, op), {}, hostUs);
  return inferenceTypeOf(problem.facts().view(problem.regions()[graph].ops[heaviest]));
}

/// An outlined function has one inference type, so the host's work is cut where the type changes.
void splitHostWorkByType(const ModelProblem &problem, search::Plan &plan) {
  for (auto [index, graph] : llvm::enumerate(plan.graphs)) {
    search::Schedule runs;
    for (search::Partition &partition : graph.partitions) {
      if (partition.device != search::host) {
        runs.push_back(std::move(partition));
        continue;
      }
      std::optional<InferenceType> current;
      for (const int op : partition.ops) {
        if (const InferenceType type = typeOf(problem, index, op);
            std::exchange(current, type) != type)
          runs.emplace_back();
        runs.back().ops.push_back(op);
      }
    }
    graph.partitions = std::move(runs);
  }
}

/// The type that does most of the partition's work.
InferenceType typeOf(const ModelProblem &problem, size_t graph,
                     const search::Partition &partition) {
  if (partition.device == search::host && !problem.needs().split)
    return typeOf(problem, graph, partition.ops.front());
  llvm::SmallMapVector<InferenceType, double, 4> usByType;
  for (const int op : partition.ops)
    usByType[typeOf(problem, graph, op)] +=
        problem.constrained().graphs[graph].ops[op].costUs[partition.device].value_or(0);
  return llvm::max_element(usByType, llvm::less_second())->first;
}

void addPartition(size_t graph, const search::Partition &indices, double costUs, ModelPlan &plan) {
  const ModelProblem &problem = plan.problem;
  const v1::Device &device = problem.targets()[indices.device].device;
  const bool computesInFloat = device.float_bytes() > 0;
  Partition &partition = plan.partitions.emplace_back(Partition{
      .device = device.name(),
      .inferenceType =
          nameOf(computesInFloat ? InferenceType::Float : typeOf(problem, graph, indices)),
      .costUs = costUs,
      .isUniform = computesInFloat});
  for (const int id : indices.ops)
    for (const int member : problem.membersOf(graph, id)) {
      Operation *op = partition.ops.emplace_back(problem.regions()[graph].ops[member]);
      plan.ids[op] = id;
      if (const RewriteTree *rewrite = problem.rewriteOf(graph, member, indices.device))
        plan.rewrites.push_back({op, rewrite});
    }
}

void makePartitions(ModelPlan &plan) {
  const search::Solution &solution = plan.solution;
  for (const auto [graph, topology, planned] :
       llvm::enumerate(solution.topologies, solution.plan.graphs)) {
    const auto costs =
        search::partitionCosts(plan.problem.constrained(), topology, planned.partitions);
    plan.ids.reserve(plan.ids.size() + topology.opCount());
    for (const auto [partition, cost] : llvm::zip(planned.partitions, costs))
      addPartition(graph, partition, cost.totalUs, plan);
  }
  attachMarkers(plan.problem.facts(), plan.partitions);
  numberPartitions(plan.problem.module(), plan.partitions);
}

absl::StatusOr<search::Solution> solve(const ModelProblem &problem,
                                       const search::SolveOptions &options) {
  // A plan that was timed counts for more than one that is predicted to be faster.
  if (problem.measurements().has_plan())
    if (auto timed = evaluateGivenPlan(problem, problem.measurements().plan(), options); timed.ok())
      return timed;
  absl::StatusOr<search::Solution> solution = search::solve(problem.constrained(), options);
  if (absl::IsFailedPrecondition(solution.status()))
    return conflictAmong(problem.unconstrained(), problem.constraints().vec(), options);
  return solution;
}

/// Each move makes the problem anew, so the topologies must point to the last one.
void moveStateBack(ModelProblem &problem, int device, search::Solution &solution) {
  problem.moveStateTo(device);
  for (auto [topology, graph] : llvm::zip(solution.topologies, problem.constrained().graphs))
    topology.graph = &graph;
}

/// Solves with the state on the host, then on each accelerator that can hold it, and leaves the
/// problem with the best. The baselines keep their state on the host, as stock delegates do not
/// know of it.
absl::StatusOr<search::Solution> solveWithState(ModelProblem &problem,
                                                const search::SolveOptions &options) {
  TAC_ASSIGN_OR_RETURN(search::Solution best, solve(problem, options));
  if (problem.state().distinct.empty() || options.strategy != search::Strategy::Best)
    return best;
  auto latenciesUs = best.latenciesUs;
  double boundUs = best.plan.lowerBoundUs;
  int bestDevice = search::host;
  for (int device = search::host + 1; device < std::ssize(problem.targets()); ++device) {
    if (!problem.moveStateTo(device))
      continue;
    absl::StatusOr<search::Solution> other = search::solve(problem.constrained(), options);
    if (absl::IsFailedPrecondition(other.status()) || absl::IsResourceExhausted(other.status()))
      continue;
    TAC_RETURN_IF_ERROR(other.status());
    boundUs = std::min(boundUs, other->plan.lowerBoundUs);
    if (other->plan.predictedUs < best.plan.predictedUs) {
      best = *std::move(other);
      bestDevice = device;
    }
  }
  moveStateBack(problem, bestDevice, best);
  latenciesUs[static_cast<size_t>(search::Strategy::Best)] = best.plan.predictedUs;
  best.latenciesUs = latenciesUs;
  best.plan.optimal &= boundUs >= best.plan.lowerBoundUs;
  best.plan.lowerBoundUs = boundUs;
  return best;
}

/// State on an accelerator needs partitions there, so a plan without it may be simpler than
/// `toBeat`. If one is, the state stays on the host.
absl::StatusOr<std::optional<Alternative>>
simplerWithStateOnHost(ModelProblem &problem, search::Solution &fastest, const Alternative &toBeat,
                       const SimplicityOptions &options, StockTest isFollowed) {
  const int home = problem.stateDevice();
  problem.moveStateTo(search::host);
  TAC_ASSIGN_OR_RETURN(const search::Solution onHost, solve(problem, options.search));
  if (onHost.plan.predictedUs <= options.mostUs) {
    TAC_ASSIGN_OR_RETURN(std::optional<Alternative> simplest,
                         simplerPlan(problem.constrained(), onHost, options, isFollowed));
    if (!simplest)
      simplest = alternativeOf(onHost, isFollowed);
    if (simplest->isSimplerThan(toBeat))
      return simplest;
  }
  moveStateBack(problem, home, fastest);
  return std::nullopt;
}

/// Replaces the solution with the simplest plan if `given` asks for that, or else only names one.
absl::StatusOr<Alternatives> simplify(ModelProblem &problem, const v1::PartitionOptions &given,
                                      ModelPlan &plan) {
  const auto isFollowed = [&](const search::Schedules &schedules) {
    return stockFollows(problem, schedules);
  };
  const SimplicityOptions options = simplicityOptionsFor(given, plan.solution, plan.options);
  TAC_ASSIGN_OR_RETURN(std::optional<Alternative> simpler,
                       simplerPlan(problem.constrained(), plan.solution, options, isFollowed));
  if (!given.has_simplest_within())
    return simpler ? Alternatives{.simpler = toMessage(problem.constrained(), *simpler)}
                   : Alternatives();

  const Alternative fastest = alternativeOf(plan.solution, isFollowed);
  if (problem.stateDevice() != search::host) {
    TAC_ASSIGN_OR_RETURN(std::optional<Alternative> onHost,
                         simplerWithStateOnHost(problem, plan.solution, simpler.value_or(fastest),
                                                options, isFollowed));
    if (onHost)
      simpler = std::move(onHost);
  }
  if (!simpler)
    return Alternatives();
  TAC_ASSIGN_OR_RETURN(plan.solution,
                       solutionWith(problem.constrained(), *simpler, plan.solution, plan.options));
  return Alternatives{.fastest = toMessage(problem.constrained(), fastest)};
}

absl::Status moveStateAsPlanned(ModelProblem &problem, const v1::Plan &given) {
  if (!given.has_state() || problem.state().distinct.empty())
    return absl::OkStatus();
  for (const auto [index, target] : llvm::enumerate(problem.targets()))
    if (sameName(target.device.name(), given.state().device()) &&
        problem.moveStateTo(static_cast<int>(index)))
      return absl::OkStatus();
  return invalid("the plan cannot be applied: its state is on {0}, which is not a device in use "
                 "that runs every op on the state",
                 quote(given.state().device()));
}

} // namespace

absl::StatusOr<ModelPlan> findPlan(ModelProblem &problem, const v1::PartitionOptions &options,
                                   std::function<bool()> isCancelled) {
  ModelPlan plan{.problem = problem, .ids = OpIds()};
  TAC_ASSIGN_OR_RETURN(plan.options, solveOptionsFor(options));
  plan.options.isCancelled = std::move(isCancelled);
  TAC_RETURN_IF_ERROR(moveStateAsPlanned(problem, options.plan()));
  TAC_ASSIGN_OR_RETURN(plan.solution, options.has_plan()
                                          ? evaluateGivenPlan(problem, options.plan(), plan.options)
                                          : solveWithState(problem, plan.options));
  TAC_ASSIGN_OR_RETURN(const Alternatives others, simplify(problem, options, plan));
  if (plan.options.strategy == search::Strategy::Delegate && !options.has_plan())
    problem.allowWrongOps();
  // Each partition of a split model is a file, and a file may hold ops of any type.
  if (!problem.needs().split)
    splitHostWorkByType(problem, plan.solution.plan);
  TAC_RETURN_IF_ERROR(search::verifyPlan(problem.constrained(), plan.solution.plan));
  makePartitions(plan);
  plan.message = describePlan(plan);
  others.addTo(plan.message);
  return plan;
}

} // namespace tac
