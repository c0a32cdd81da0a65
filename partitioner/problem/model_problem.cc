#include "partitioner/problem/model_problem.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/problem/measured_costs.h"
#include "partitioner/problem/unwrappable_ops.h"
#include "partitioner/search/baselines.h"
#include "partitioner/search/messages.h"
#include "support/text.h"

#include <llvm/Support/LEB128.h>
#include <llvm/Support/xxhash.h>

using namespace mlir;

namespace tac {

absl::StatusOr<std::unique_ptr<ModelProblem>>
ModelProblem::build(ModuleOp module, const v1::PartitionOptions &options, OutputNeeds needs) {
  std::unique_ptr<ModelProblem> problem(new ModelProblem(module, needs));
  TAC_ASSIGN_OR_RETURN(problem->chip, Chip::of(options, module));
  TAC_RETURN_IF_ERROR(problem->extract(options));
  if (options.has_measurements())
    TAC_RETURN_IF_ERROR(
        at("the measurements cannot be used", problem->useMeasurements(options.measurements())));
  TAC_RETURN_IF_ERROR(problem->constrain(options.constraints()));
  return problem;
}

absl::Status ModelProblem::extract(const v1::PartitionOptions &options) {
  TAC_ASSIGN_OR_RETURN(givenShapes, resolveInputShapes(source, options.input_shapes()));
  if (options.has_trip_count())
    defaultTrips = options.trip_count();
  modelFacts = std::make_unique<ModelFacts>(source, givenShapes);
  TAC_ASSIGN_OR_RETURN(const EntryRuns entryRuns, readSignatureWeights(facts().calls(), options));
  TAC_ASSIGN_OR_RETURN(carried, findCarriedState(facts(), options));
  allRegions = findGraphRegions(facts(), defaultTrips, entryRuns);
  if (!options.no_rewrites())
    rewrites = std::make_unique<RewriteFinder>(facts(), targets());
  asItCame = extractProblem(facts(), allRegions, targets(), rewrites.get());
  return absl::OkStatus();
}

absl::Status ModelProblem::useMeasurements(const v1::Measurements &given) {
  std::vector<std::string> fingerprints;
  fingerprints.reserve(allRegions.size());
  for (size_t graph = 0; graph < allRegions.size(); ++graph)
    fingerprints.push_back(fingerprintOf(graph));
  if (!llvm::equal(fingerprints, given.fingerprints()))
    return invalid("the fingerprints differ, so they are of another model");
  TAC_RETURN_IF_ERROR(checkMeasurements(given, profile(), asItCame));
  measured = given;
  setMeasuredCosts(measured, asItCame);
  return absl::OkStatus();
}

absl::Status ModelProblem::constrain(const v1::Constraints &given) {
  TAC_ASSIGN_OR_RETURN(allConstraints, readConstraints(given, {facts(), allRegions, profile(),
                                                               targets(), asItCame}));
  isConstrainedByUser = !allConstraints.empty() || !given.tac_filters().empty();
  llvm::append_range(allConstraints, faultConstraints(measured, asItCame));
  const auto isFiltered = [](Operation *op) {
    return payloadOf(op)->getDiscardableAttr(attr::skipped) != nullptr;
  };
  if (llvm::any_of(allRegions,
                   [&](const GraphRegion &region) { return llvm::any_of(region.ops, isFiltered); }))
    keepOnHost("filtered ops stay on the host", isFiltered);
  if (outputNeeds.composites)
    addCompositeConstraints();
  if (outputNeeds.split)
    addSplitConstraints();
  applyConstraints();
  return absl::OkStatus();
}

void ModelProblem::applyConstraints() {
  toSolve.reset();
  if (allConstraints.empty())
    return;
  search::Problem &problem = toSolve.emplace(asItCame);
  for (const Constraint &constraint : allConstraints)
    constraint.apply(problem);
}

bool ModelProblem::moveStateTo(int device) {
  std::optional<Constraint> constraint;
  if (device != search::host) {
    constraint =
        keepStateOn(device, carried, {facts(), allRegions, profile(), targets(), asItCame});
    if (!constraint)
      return false;
  }
  if (std::exchange(stateHome, device) != search::host)
    allConstraints.erase(allConstraints.begin());
  if (constraint)
    allConstraints.insert(allConstraints.begin(), *std::move(constraint));
  applyConstraints();
  return true;
}

void ModelProblem::keepOnHost(std::string description,
                              std::function<bool(Operation *)> isSelected) {
  allConstraints.push_back({std::move(description),
                            [this, isSelected = std::move(isSelected)](search::Problem &problem) {
                              for (auto [region, graph] : llvm::zip(allRegions, problem.graphs))
                                for (auto [op, own] : llvm::zip(region.ops, graph.ops))
                                  if (isSelected(op))
                                    own.keepOnHost();
                            }});
}

void ModelProblem::addCompositeConstraints() {
  keepOnHost(
      "composites keep state and run-time shapes on the host",
      [ops = findUnwrappableOps(facts(), allRegions)](Operation *op) { return ops.contains(op); });
  for (int device = search::host + 1; device < asItCame.deviceCount(); ++device) {
    const Target &target = targets()[device];
    if (!target.device.npu_plugin())
      continue;
    allConstraints.push_back(
        {text("in a composite, the {0} must also unpack an op's weights", target.device.name()),
         [this, device, &target](search::Problem &problem) {
           for (auto [region, graph] : llvm::zip(allRegions, problem.graphs))
             for (auto [op, own] : llvm::zip(region.ops, graph.ops))
               if (!target.rules.acceptsWeightsOf(facts().view(op), facts()))
                 own.keepOff(device);
         }});
  }
}

void ModelProblem::addSplitConstraints() {
  allConstraints.push_back(
      {"a split model keeps control-flow bodies on the host", [this](search::Problem &problem) {
         for (auto [region, graph] : llvm::zip(allRegions, problem.graphs))
           if (!region.isEntry)
             llvm::for_each(graph.ops, std::mem_fn(&search::Op::keepOnHost));
       }});
  for (const auto [region, graph] : llvm::zip(allRegions, asItCame.graphs))
    stateGroups.push_back(groupBySharedState(facts(), region, graph));
  // Last, because it renumbers the ops.
  allConstraints.push_back({"a split model keeps ops that share state in one partition",
                            [this](search::Problem &problem) {
                              for (auto [graph, groups] : llvm::zip(problem.graphs, stateGroups))
                                mergeStateGroups(graph, groups);
                            }});
}

search::Problem ModelProblem::unconstrainedOn(ArrayRef<Target> others) const {
  RewriteFinder finder(facts(), others);
  search::Problem problem =
      extractProblem(facts(), allRegions, others, rewrites ? &finder : nullptr);
  setMeasuredCosts(measured, problem);
  return problem;
}

void ModelProblem::allowWrongOps() {
  search::allowWrongOps(asItCame);
  if (toSolve)
    search::allowWrongOps(*toSolve);
}

SmallVector<int, 1> ModelProblem::membersOf(size_t graph, int op) const {
  return stateGroups.empty() ? SmallVector<int, 1>{op} : stateGroups[graph][op];
}

const RewriteTree *ModelProblem::rewriteOf(size_t graph, int op, int device) const {
  return asItCame.graphs[graph].ops[op].needsRewriteOn(device)
             ? rewrites->found(allRegions[graph].ops[op], device)
             : nullptr;
}

std::string ModelProblem::fingerprintOf(size_t graph) const {
  // Stored plans hold this hash, so neither these bytes nor the function may change.
  std::string bytes;
  const auto addList = [&](const auto &numbers) {
    llvm::raw_string_ostream stream(bytes);
    llvm::encodeULEB128(numbers.size(), stream);
    for (const int64_t number : numbers)
      llvm::encodeSLEB128(number, stream);
  };
  for (const auto [index, op] : llvm::enumerate(constrained().graphs[graph].ops)) {
    addList(op.inputs);
    addList(op.outputs);
    for (const int member : membersOf(graph, static_cast<int>(index))) {
      Operation *payload = payloadOf(allRegions[graph].ops[member]);
      bytes += payload->getName().getStringRef();
      for (const Type type : payload->getResultTypes())
        bytes += ElementType::of(type).name;
      // The sizes of other tensors may follow from the input's, which a user can choose.
      for (const Value operand : payload->getOperands())
        if (const TensorFacts &tensor = facts().tensor(operand); tensor.constant)
          addList(tensor.shape);
    }
  }
  return llvm::utohexstr(llvm::xxh3_64bits(bytes), /*LowerCase=*/true, /*Width=*/16);
}

v1::Problem ModelProblem::toMessage() const {
  v1::Problem message = search::toMessage(constrained());
  for (auto [index, graph] : llvm::enumerate(*message.mutable_graphs()))
    for (auto [op, own] : llvm::enumerate(*graph.mutable_ops())) {
      const SmallVector<int, 1> members = membersOf(index, static_cast<int>(op));
      const OpView view = facts().view(allRegions[index].ops[members.back()]);
      own.set_name(view.outputs.empty() ? "" : printable(tensorName(view.output().value)));
      own.set_type(members.size() == 1 ? printable(view.type)
                                       : text("{0} ops that share state", members.size()));
    }
  return message;
}

} // namespace tac
