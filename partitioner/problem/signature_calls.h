#pragma once

// What an app does across the calls of a model: how often it runs each signature, and which outputs
// it passes back in.

#include "partitioner/problem/constraints.h"

#include <tac/v1/job.pb.h>

namespace tac {

/// Fails on an unknown key, or on a weight that is not positive.
absl::StatusOr<EntryRuns> readSignatureWeights(const CallGraph &calls,
                                               const v1::PartitionOptions &options);

/// Tensors that go from one call to the next, such as a key-value cache.
struct CarriedState {
  /// The inputs and the outputs, of all signatures.
  llvm::DenseSet<mlir::Value> values;
  /// One input for each name, as signatures share the state of that name.
  std::vector<mlir::Value> distinct;
};

/// Those that `options` names, and each "kv_cache" input that has an output of its name and size.
absl::StatusOr<CarriedState> findCarriedState(const ModelFacts &facts,
                                              const v1::PartitionOptions &options);

/// Keeps the state on an accelerator: every op that touches it runs there, and it is never copied.
/// Nothing if the device cannot run one of those ops.
std::optional<Constraint> keepStateOn(int device, const CarriedState &state,
                                      const ConstrainedModel &model);

} // namespace tac
