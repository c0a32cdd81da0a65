#include "partitioner/calibration/measured_model.h"

#include "dialect/transforms/preparation.h"
#include "formats/context.h"
#include "formats/model_io.h"
#include "partitioner/outlining/outline.h"
#include "partitioner/problem/model_problem.h"
#include "partitioner/search/baselines.h"
#include "support/text.h"

#include <filesystem>

using namespace mlir;

namespace tac {

absl::StatusOr<std::unique_ptr<MeasuredModel>> MeasuredModel::load(const std::string &path,
                                                                   const v1::Profile &profile,
                                                                   const GivenShapes &shapes,
                                                                   const ModelCheck &check) {
  auto model = std::make_unique<MeasuredModel>();
  model->fileStem = std::filesystem::path(path).stem();
  model->context = makeContext();
  TAC_ASSIGN_OR_RETURN(model->bytes, mapFile(path));
  if (check)
    TAC_RETURN_IF_ERROR(check(model->bytes->getBuffer(), path));
  TAC_ASSIGN_OR_RETURN(model->source, ModelSource::open(model->bytes->getBuffer(), path));
  auto module = readModule(model->source.model(), path, model->context.get());
  TAC_RETURN_IF_ERROR(model->bytes->checkUnchanged());
  TAC_ASSIGN_OR_RETURN(model->module, std::move(module));
  TAC_RETURN_IF_ERROR(unpartition(*model->module));
  TAC_RETURN_IF_ERROR(prepareForPlacement(*model->module));
  model->adapted = adaptedTo(model->runtime(), profile).value_or(profile);
  model->targets =
      std::vector<Target>(model->adapted.devices().begin(), model->adapted.devices().end());
  TAC_ASSIGN_OR_RETURN(InputShapes sizes, resolveInputShapes(*model->module, shapes));
  model->modelFacts = std::make_unique<ModelFacts>(*model->module, std::move(sizes));
  model->regions = findGraphRegions(model->facts(), defaultTripCount);
  if (model->regions.empty())
    return invalid("{0} has no op to time", quote(path));
  model->asItCame = extractProblem(model->facts(), model->regions, model->targets);
  for (const search::Graph &graph : model->asItCame.graphs) {
    TAC_ASSIGN_OR_RETURN(model->topologies.emplace_back(), search::Topology::of(graph));
  }
  return model;
}

absl::StatusOr<Observation> MeasuredModel::whole(int device) const {
  const CallGraph &calls = facts().calls();
  const std::vector<func::FuncOp> reached = calls.reachableFrom(calls.functions().front());
  const uint32_t mostPartitions =
      device == search::host ? 0 : asItCame.devices[device].delegateMaxPartitions;
  Observation observation = blank(device, subjectOf(facts(), primaryRegion()));
  observation.scope = Observation::Scope::Model;
  bool isOffloaded = device == search::host;
  for (const auto [graph, region, topology] : llvm::enumerate(regions, topologies)) {
    if (!llvm::is_contained(reached, region.block->getParent()->getParentOfType<func::FuncOp>()))
      continue;
    const search::Schedule schedule =
        search::DelegateRun(asItCame, topology, device).withLargest(mostPartitions);
    addSchedule(graph, schedule, /*withTransfers=*/true, observation);
    isOffloaded |= std::ranges::count(schedule, device, &search::Partition::device) > 0;
  }
  if (!isOffloaded)
    return invalid("by the profile, the delegate of {0} takes no op of {1}",
                   targets[device].device.name(), quote(name()));
  return observation;
}

absl::StatusOr<Observation> MeasuredModel::someOps(int device, size_t first, size_t last) const {
  const ArrayRef<Operation *> ops = primaryRegion().ops;
  if (last >= ops.size())
    return invalid("there is no op {0}: {1} has {2}", last, quote(name()),
                   counted(ops.size(), "op"));
  if (first > 0 || last == 0 || last + 1 < ops.size())
    return kernels(device, ops.slice(first, last - first + 1));
  Observation observation = blank(device, subjectOf(facts(), primaryRegion()));
  addCompute(device, ops, 1, observation);
  return observation;
}

Observation MeasuredModel::kernels(int device, ArrayRef<Operation *> ops) const {
  Observation observation = blank(device, "single ops");
  observation.scope = Observation::Scope::Op;
  // One kernel's time is less regular than a model's, and a model has many of them.
  observation.noise = 0.5;
  addCompute(device, ops, 1, observation);
  return observation;
}

Observation MeasuredModel::delegated(int device, const std::vector<int> &ops,
                                     bool withTransfers) const {
  Observation observation = blank(device, "delegated parts of models");
  // The ops that no partition lists count as part of the first.
  addSchedule(0, {{search::host}, {device, ops}}, withTransfers, observation);
  return observation;
}

Observation MeasuredModel::launch(int device) const {
  Observation observation = blank(device, "launches");
  observation.addTransfers(device, {.launches = 1});
  return observation;
}

absl::Status MeasuredModel::checkFingerprints(const v1::Measurements &measured) const {
  v1::PartitionOptions options;
  options.set_no_rewrites(true);
  *options.mutable_measurements()->mutable_fingerprints() = measured.fingerprints();
  return ModelProblem::build(*module, options).status();
}

Observation MeasuredModel::blank(int device, std::string subject) const {
  return {.device = device,
          .name = name(),
          .family = name(),
          .subject = std::move(subject),
          .isOnnxRuntime = runtime() == Runtime::OnnxRuntime};
}

void MeasuredModel::addCompute(int device, ArrayRef<Operation *> ops, double runs,
                               Observation &observation) const {
  for (const KernelRun &kernel : computeCostOf(ops, facts(), targets, device).kernels)
    observation.addKernel(device, kernel, runs);
}

void MeasuredModel::addSchedule(size_t graph, const search::Schedule &schedule, bool withTransfers,
                                Observation &observation) const {
  using enum search::Charge::Kind;
  const GraphRegion &region = regions[graph];
  for (const search::Partition &partition : schedule)
    addCompute(partition.device,
               llvm::map_to_vector(partition.ops, [&](int op) { return region.ops[op]; }),
               region.runs, observation);
  if (!withTransfers)
    return;
  search::forEachCharge(asItCame, topologies[graph], schedule, [&](const search::Charge &charge) {
    const int device = schedule[charge.partition].device;
    if (charge.kind == Launch)
      observation.addTransfers(device, {.launches = 1}, region.runs);
    const bool isFree = charge.us == 0 && targets[device].device.handover().free_graph_io();
    if (charge.kind == Launch || charge.kind == Compute || isFree)
      return;
    const double size = asItCame.graphs[graph].tensors[charge.subject].bytes;
    observation.addTransfers(device,
                             charge.kind == Upload ? TransferAmounts::upload(size)
                                                   : TransferAmounts::download(size),
                             region.runs);
  });
}

} // namespace tac
