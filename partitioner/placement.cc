#include "partitioner/placement.h"

#include "dialect/attributes.h"
#include "dialect/inference_type.h"
#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "hardware/profile.h"
#include "partitioner/options.h"
#include "partitioner/passes/markers.h"
#include "partitioner/problem/bare_ops.h"
#include "partitioner/problem/caveats.h"
#include "partitioner/rewrites/catalogue.h"
#include "partitioner/search/delegate_advice.h"
#include "partitioner/search/limit_ledger.h"
#include "partitioner/search/messages.h"
#include "partitioner/search/verifier.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>

using namespace mlir;

namespace tac {

absl::StatusOr<std::unique_ptr<Placement>>
Placement::find(ModuleOp module, const v1::PartitionOptions &options, const PlacementNeeds &needs) {
  std::unique_ptr<Placement> placement(new Placement());
  TAC_RETURN_IF_ERROR(placement->extract(module, options));
  TAC_RETURN_IF_ERROR(placement->solve(options, needs));
  placement->makePieces(module);
  return placement;
}

absl::Status Placement::extract(ModuleOp module, const v1::PartitionOptions &options) {
  if (options.has_profile()) {
    TAC_ASSIGN_OR_RETURN(ownProfile, resolveProfile(options.profile()));
    profile = &ownProfile;
  } else {
    TAC_ASSIGN_OR_RETURN(profile, builtinProfile(options.has_profile_name()
                                                     ? StringRef(options.profile_name())
                                                     : defaultProfileName));
  }
  TAC_ASSIGN_OR_RETURN(
      const auto devices,
      selectDevices(*profile, std::vector(options.devices().begin(), options.devices().end())));
  for (const v1::Device *device : devices)
    allTargets.emplace_back(*device);
  TAC_ASSIGN_OR_RETURN(givenShapes, resolveInputShapes(module, options.input_shapes()));
  if (options.has_trip_count())
    trips = options.trip_count();
  modelFacts = std::make_unique<ModelFacts>(module, givenShapes);
  allSites = findSites(facts(), trips);
  assumptions = assumptionsOf(facts(), allSites, givenShapes, trips);
  if (!options.no_rewrites())
    forms = std::make_unique<FormFinder>(facts(), allTargets);
  unrestricted = extractProblem(facts(), allSites, allTargets, forms.get());
  return absl::OkStatus();
}

search::Problem Placement::pricedOn(ArrayRef<Target> others) const {
  FormFinder ownForms(facts(), others);
  return extractProblem(facts(), allSites, others, forms ? &ownForms : nullptr);
}

void Placement::addNeeds(const PlacementNeeds &needs, std::vector<Restriction> &restrictions) {
  const auto isFiltered = [](Operation *op) {
    return payloadOf(op)->getDiscardableAttr(attr::skipped) != nullptr;
  };
  const auto keepingOnHost = [this](const auto &selects) {
    return [this, selects](search::Problem &problem) {
      for (auto [site, graph] : llvm::zip(allSites, problem.graphs))
        for (auto [op, own] : llvm::zip(site.ops, graph.ops))
          if (selects(op))
            own.keepOnHost();
    };
  };
  if (llvm::any_of(allSites, [&](const Site &site) { return llvm::any_of(site.ops, isFiltered); }))
    restrictions.push_back({"filtered ops stay on the host", keepingOnHost(isFiltered)});
  if (needs.composites)
    restrictions.push_back({"composites keep state and run-time shapes on the host",
                            keepingOnHost([bare = findBareOps(facts(), allSites)](Operation *op) {
                              return bare.contains(op);
                            })});
  if (!needs.split)
    return;
  restrictions.push_back(
      {"a split model keeps control-flow bodies on the host", [this](search::Problem &problem) {
         for (auto [site, graph] : llvm::zip(allSites, problem.graphs))
           if (!site.isEntry)
             llvm::for_each(graph.ops, std::mem_fn(&search::Op::keepOnHost));
       }});
  for (const auto [site, graph] : llvm::zip(allSites, unrestricted.graphs))
    units.push_back(unitsSharingState(facts(), site, graph));
  // Last, because it renumbers the ops.
  restrictions.push_back({"a split model keeps ops that share state in one partition",
                          [this](search::Problem &problem) {
                            for (auto [graph, own] : llvm::zip(problem.graphs, units))
                              mergeUnits(graph, own);
                          }});
}

absl::Status Placement::solve(const v1::PartitionOptions &options, const PlacementNeeds &needs) {
  TAC_ASSIGN_OR_RETURN(solveOptions, solveOptionsFor(options));
  solveOptions.isCancelled = needs.isCancelled;
  TAC_ASSIGN_OR_RETURN(std::vector<Restriction> restrictions,
                       restrictionsFor(options.constraints(),
                                       {facts(), allSites, *profile, allTargets, unrestricted}));
  const bool isConstrained = !restrictions.empty() || options.constraints().tac_filters_size() > 0;
  addNeeds(needs, restrictions);
  if (!restrictions.empty()) {
    search::Problem &problem = restricted.emplace(unrestricted);
    for (const Restriction &restriction : restrictions)
      restriction.apply(problem);
  }

  absl::StatusOr<search::Solution> found = search::solve(solved(), solveOptions);
  if (absl::IsFailedPrecondition(found.status()))
    return conflictAmong(unrestricted, std::move(restrictions), solveOptions);
  TAC_ASSIGN_OR_RETURN(solution, std::move(found));
  allRestrictions = std::move(restrictions);
  // Each partition of a split model is a file, and a file may hold ops of any type.
  if (!needs.split)
    splitHostRunsByType();
  TAC_RETURN_IF_ERROR(search::verifyPlan(solved(), solution.plan));
  planMessage = search::toMessage(solved(), solution, solveOptions.strategy);
  planMessage.set_profile(printable(profile->name()));
  for (const auto [index, target] : llvm::enumerate(allTargets)) {
    const auto usesIt = [&](const search::GraphPlan &graph) {
      return std::ranges::count(graph.partitions, static_cast<int>(index),
                                &search::Partition::device) > 0;
    };
    if (!target.rules.unknown().empty() && llvm::any_of(solution.plan.graphs, usesIt))
      assumptions.push_back(printable(target.rules.unknown()));
  }
  noteGuesses(unrestricted, allSites, allTargets, planMessage);
  planMessage.mutable_assumptions()->Add(assumptions.begin(), assumptions.end());
  noteEstimates(solved(), solution, allTargets, planMessage);

  std::vector<search::Topology> asItCame;
  if (restricted)
    for (const search::Graph &graph : unrestricted.graphs)
      asItCame.push_back(*search::Topology::of(graph));
  search::addStockBaseline(unrestricted, restricted ? asItCame : solution.topologies, isConstrained,
                           planMessage);
  for (auto [site, graph] : llvm::zip(allSites, *planMessage.mutable_graphs()))
    if (auto function = dyn_cast<func::FuncOp>(site.block->getParentOp()))
      for (const Signature &signature : signaturesOf(function))
        graph.add_signatures(printable(signature.key));
  return absl::OkStatus();
}

SmallVector<int, 1> Placement::membersOf(size_t graph, int op) const {
  return units.empty() ? SmallVector<int, 1>{op} : units[graph][op];
}

StringRef Placement::typeOf(size_t graph, int op) const {
  const auto hostUs = [&](int member) {
    return unrestricted.graphs[graph].ops[member].costUs[search::host];
  };
  const int heaviest = std::ranges::max(membersOf(graph, op), {}, hostUs);
  return nameOf(inferenceTypeOf(facts().view(allSites[graph].ops[heaviest])));
}

void Placement::splitHostRunsByType() {
  for (auto [index, graph] : llvm::enumerate(solution.plan.graphs)) {
    search::Schedule runs;
    for (search::Partition &partition : graph.partitions) {
      if (partition.device != search::host) {
        runs.push_back(std::move(partition));
        continue;
      }
      StringRef current;
      for (const int op : partition.ops) {
        if (const StringRef type = typeOf(index, op); std::exchange(current, type) != type)
          runs.emplace_back();
        runs.back().ops.push_back(op);
      }
    }
    graph.partitions = std::move(runs);
  }
}

const Form *Placement::formOf(size_t graph, int op, int device) const {
  return unrestricted.graphs[graph].ops[op].needsRewriteOn(device)
             ? forms->found(allSites[graph].ops[op], device)
             : nullptr;
}

std::string Placement::rewriteOf(size_t graph, int op, int device) const {
  const Form *form = formOf(graph, op, device);
  return form ? llvm::join(llvm::map_to_vector(form->steps(), rewriteName), ", ") : "";
}

void Placement::addToPiece(size_t graph, int op, int device, Piece &piece) {
  for (const int member : membersOf(graph, op)) {
    piece.ops.push_back(allSites[graph].ops[member]);
    const Form *form = formOf(graph, member, device);
    if (!form)
      continue;
    piece.forms.emplace_back(piece.ops.size() - 1, form);
    const OpView view = facts().view(piece.ops.back());
    v1::Plan::Rewrite &message = *planMessage.add_rewrites();
    message.set_graph(allSites[graph].name);
    message.set_op(op);
    message.set_type(printable(view.type));
    message.set_name(printable(tensorName(view.output().value)));
    message.set_device(piece.device);
    for (const v1::Rewrite step : form->steps()) {
      message.add_steps(rewriteName(step));
      message.set_inexact(message.inexact() || !isExact(step));
    }
  }
}

void Placement::makePieces(ModuleOp module) {
  std::vector<v1::Plan::Partition *> messages;
  for (auto [index, graph, message] :
       llvm::enumerate(solution.plan.graphs, *planMessage.mutable_graphs()))
    for (auto [partition, own] : llvm::zip(graph.partitions, *message.mutable_partitions())) {
      const v1::Device &device = allTargets[partition.device].device;
      Piece &piece = allPieces.emplace_back(Piece{.device = device.name(),
                                                  .inferenceType = nameOf(InferenceType::Float),
                                                  .costUs = own.predicted_us(),
                                                  .isUniform = device.float_bytes() > 0});
      llvm::SmallMapVector<StringRef, double, 4> usByType;
      for (const int op : partition.ops) {
        addToPiece(index, op, partition.device, piece);
        if (!piece.isUniform &&
            (partition.device != search::host || !units.empty() || usByType.empty()))
          usByType[typeOf(index, op)] +=
              solved().graphs[index].ops[op].costUs[partition.device].value_or(0);
      }
      if (!usByType.empty())
        piece.inferenceType = llvm::max_element(usByType, llvm::less_second())->first;
      messages.push_back(&own);
    }
  attachMarkers(facts(), allPieces);
  numberPieces(module, allPieces);
  for (const auto [piece, message] : llvm::zip(allPieces, messages)) {
    message->set_function(piece.functionName());
    message->set_inference_type(piece.inferenceType.str());
  }
}

v1::Problem Placement::problemMessage() const {
  v1::Problem message = search::toMessage(solved());
  for (auto [index, graph] : llvm::enumerate(*message.mutable_graphs()))
    for (auto [op, own] : llvm::enumerate(*graph.mutable_ops())) {
      const SmallVector<int, 1> members = membersOf(index, static_cast<int>(op));
      const OpView view = facts().view(allSites[index].ops[members.back()]);
      own.set_name(view.outputs.empty() ? "" : printable(tensorName(view.output().value)));
      own.set_type(members.size() == 1 ? printable(view.type)
                                       : text("{0} ops that share state", members.size()));
    }
  return message;
}

v1::DelegateAdvice Placement::delegateAdvice() const {
  search::Schedules planned;
  for (const auto [index, graph] : llvm::enumerate(solution.plan.graphs)) {
    search::Schedule &schedule = planned.emplace_back();
    for (const search::Partition &partition : graph.partitions) {
      schedule.push_back({partition.device});
      for (const int op : partition.ops)
        llvm::append_range(schedule.back().ops, membersOf(index, op));
    }
  }
  // A delegate knows nothing of the user's constraints.
  return adviseDelegate(unrestricted, planned, allTargets);
}

v1::DelegateAdvice adviseDelegate(const search::Problem &problem, const search::Schedules &planned,
                                  ArrayRef<Target> targets) {
  std::vector<uint32_t> caps;
  for (const Target &target : targets) {
    const v1::StockDelegate &delegate = target.device.delegate();
    caps.push_back(delegate.has_partition_cap() ? delegate.partition_cap() : UINT32_MAX);
  }
  const search::DelegateChoice choice = search::closestDelegate(problem, planned, caps);
  v1::DelegateAdvice advice;
  advice.set_follows_plan(choice.followsPlan);
  advice.set_is_default(choice.isDefault);
  advice.set_predicted_us(choice.predictedUs);
  advice.set_max_delegated_partitions(choice.maxPartitions);
  if (choice.device != search::host)
    advice.set_device(problem.devices[choice.device].name);
  return advice;
}

absl::StatusOr<v1::Plan> solveProblem(const v1::Problem &message,
                                      const v1::PartitionOptions &options) {
  TAC_ASSIGN_OR_RETURN(const search::SolveOptions solveOptions, solveOptionsFor(options));
  TAC_ASSIGN_OR_RETURN(search::Problem problem, search::fromMessage(message));
  const absl::StatusOr<search::Solution> solution = search::solve(problem, solveOptions);
  if (absl::IsFailedPrecondition(solution.status())) {
    std::vector<Restriction> limits = takeLimits(problem);
    return at("given the ops that the host cannot run",
              conflictAmong(problem, std::move(limits), solveOptions));
  }
  TAC_RETURN_IF_ERROR(solution.status());
  TAC_RETURN_IF_ERROR(search::verifyPlan(problem, solution->plan));
  v1::Plan plan = search::toMessage(problem, *solution, solveOptions.strategy);
  search::addStockBaseline(problem, solution->topologies, search::hasLimits(problem), plan);
  return plan;
}

} // namespace tac
