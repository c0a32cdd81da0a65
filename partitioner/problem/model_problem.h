#pragma once

// Step 1 of 3: build the problem. planning/model_plan.h solves it, and apply/partitioned_module.h
// applies the plan.

#include "partitioner/problem/chip.h"
#include "partitioner/problem/constraints.h"
#include "partitioner/problem/input_shapes.h"
#include "partitioner/problem/signature_calls.h"
#include "partitioner/problem/state_groups.h"
#include "partitioner/rewrites/rewrite_finder.h"

#include <tac/v1/job.pb.h>
#include <tac/v1/problem.pb.h>

namespace tac {

/// What the outputs to be written ask of a plan.
struct OutputNeeds {
  /// Ops that share state stay together, and control flow keeps its bodies on the host.
  bool split = false;
  /// Ops that cannot go inside a composite stay on the host.
  bool composites = false;
};

/// The search's problem for a module on a chip, tied to the module's ops. Graph i stands for
/// `regions()[i]`.
class ModelProblem {
public:
  /// Does not change `module`, which must outlive the result.
  static absl::StatusOr<std::unique_ptr<ModelProblem>>
  build(mlir::ModuleOp module, const v1::PartitionOptions &options, OutputNeeds needs = {});

  mlir::ModuleOp module() const { return source; }
  const ModelFacts &facts() const { return *modelFacts; }
  llvm::ArrayRef<GraphRegion> regions() const { return allRegions; }
  const v1::Profile &profile() const { return chip->profile(); }
  /// The devices in use, the host first.
  llvm::ArrayRef<Target> targets() const { return chip->targets(); }
  const InputShapes &inputShapes() const { return givenShapes; }
  uint32_t tripCount() const { return defaultTrips; }
  OutputNeeds needs() const { return outputNeeds; }

  /// Empty if the job has none.
  const v1::Measurements &measurements() const { return measured; }

  /// The model as it came. Its op j of graph i is `regions()[i].ops[j]`.
  const search::Problem &unconstrained() const { return asItCame; }
  /// What `unconstrained` would be on these targets, which stand for the same devices.
  search::Problem unconstrainedOn(llvm::ArrayRef<Target> others) const;
  /// The state's, the user's, then the outputs'. Applied in order, they turn `unconstrained` into
  /// `constrained`.
  llvm::ArrayRef<Constraint> constraints() const { return allConstraints; }
  bool hasUserConstraints() const { return isConstrainedByUser; }
  /// The problem to solve.
  const search::Problem &constrained() const { return toSolve ? *toSolve : asItCame; }

  const CarriedState &state() const { return carried; }
  /// Where that stays between calls. At first it is the host.
  int stateDevice() const { return stateHome; }
  /// Changes `constraints` and `constrained` to suit. False, with no change, if the device cannot
  /// run an op that touches the state.
  bool moveStateTo(int device);

  /// The region's ops that an op of `constrained` stands for: one, unless they share state.
  llvm::SmallVector<int, 1> membersOf(size_t graph, int op) const;

  /// How a device runs a region's op that it refuses. Null if it runs it as it is, or not at all.
  const RewriteTree *rewriteOf(size_t graph, int op, int device) const;

  /// A hash of the ops, tensors and edges of a graph of `constrained`. It leaves out names,
  /// weights, quantization scales and costs, so a plan still fits a model that has been retrained.
  std::string fingerprintOf(size_t graph) const;

  /// Lets the first accelerator run the ops that its stock delegate computes wrongly, as the plan
  /// of the strategy "delegate" has it do.
  void allowWrongOps();

  /// `constrained`, with the names and types of its ops.
  v1::Problem toMessage() const;

private:
  ModelProblem(mlir::ModuleOp module, OutputNeeds needs) : source(module), outputNeeds(needs) {}

  absl::Status extract(const v1::PartitionOptions &options);
  absl::Status useMeasurements(const v1::Measurements &given);
  absl::Status constrain(const v1::Constraints &given);
  void applyConstraints();
  void keepOnHost(std::string description, std::function<bool(mlir::Operation *)> isSelected);
  void addCompositeConstraints();
  void addSplitConstraints();

  mlir::ModuleOp source;
  OutputNeeds outputNeeds;
  std::shared_ptr<const Chip> chip;
  InputShapes givenShapes;
  uint32_t defaultTrips = defaultTripCount;
  std::unique_ptr<ModelFacts> modelFacts;
  std::vector<GraphRegion> allRegions;
  /// Null if rewrites are off.
  std::unique_ptr<RewriteFinder> rewrites;
  v1::Measurements measured;
  search::Problem asItCame;
  std::vector<Constraint> allConstraints;
  bool isConstrainedByUser = false;
  CarriedState carried;
  /// Off the host, the first of `allConstraints` keeps the state there.
  int stateHome = search::host;
  std::optional<search::Problem> toSolve;
  /// By graph. Empty unless the model is to be split.
  std::vector<StateGroups> stateGroups;
};

} // namespace tac
