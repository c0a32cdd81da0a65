#pragma once

#include "cost_models/calibration/fit.h"
#include "formats/bundle/bundle.h"
#include "hardware/onnx_runtime.h"
#include "partitioner/problem/extraction.h"
#include "partitioner/search/topology.h"
#include "support/files.h"

#include <mlir/IR/OwningOpRef.h>
#include <tac/v1/job.pb.h>
#include <tac/v1/measurements.pb.h>

namespace tac {

/// Gets the bytes and the path of a model before it is parsed, and may refuse it.
using ModelCheck = std::function<absl::Status(llvm::StringRef, const std::string &)>;

using GivenShapes = google::protobuf::RepeatedPtrField<v1::InputShape>;

/// A model that measurements refer to. It turns parts of itself into the amounts that the cost
/// model multiplies by its coefficients, exactly as partitioning would count them.
class MeasuredModel {
public:
  static absl::StatusOr<std::unique_ptr<MeasuredModel>> load(const std::string &path,
                                                             const v1::Profile &profile,
                                                             const GivenShapes &shapes = {},
                                                             const ModelCheck &check = {});

  /// One inference under the stock delegate of `device`: the primary graph, and the bodies that it
  /// runs.
  absl::StatusOr<Observation> whole(int device) const;

  /// The compute of the primary graph's ops from `first` to `last`, inclusive. All of several ops
  /// count as a whole model, with no transfers.
  absl::StatusOr<Observation> someOps(int device, size_t first, size_t last) const;

  /// The compute of a few ops.
  Observation kernels(int device, llvm::ArrayRef<mlir::Operation *> ops) const;

  /// Ops of the primary graph as one partition, with its launch and transfers if asked.
  Observation delegated(int device, const std::vector<int> &ops, bool withTransfers) const;

  /// One launch, with no compute and no transfer.
  Observation launch(int device) const;

  /// Fails if they are of another model.
  absl::Status checkFingerprints(const v1::Measurements &measured) const;

  const std::string &name() const { return fileStem; }
  Runtime runtime() const { return runtimeOf(*module); }
  /// As the model's runtime sees it.
  const v1::Profile &profile() const { return adapted; }
  const ModelFacts &facts() const { return *modelFacts; }
  const GraphRegion &primaryRegion() const { return regions.front(); }
  const search::Topology &primaryTopology() const { return topologies.front(); }
  /// Without rewrites, which no measured run had.
  const search::Problem &problem() const { return asItCame; }

private:
  Observation blank(int device, std::string subject) const;
  void addCompute(int device, llvm::ArrayRef<mlir::Operation *> ops, double runs,
                  Observation &observation) const;
  void addSchedule(size_t graph, const search::Schedule &schedule, bool withTransfers,
                   Observation &observation) const;

  std::string fileStem;
  v1::Profile adapted;
  std::vector<Target> targets;
  std::unique_ptr<MappedFile> bytes;
  ModelSource source;
  std::unique_ptr<mlir::MLIRContext> context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::unique_ptr<ModelFacts> modelFacts;
  std::vector<GraphRegion> regions;
  search::Problem asItCame;
  std::vector<search::Topology> topologies;
};

} // namespace tac
