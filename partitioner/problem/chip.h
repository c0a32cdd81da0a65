#pragma once

#include "cost_models/target.h"
#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>
#include <tac/v1/job.pb.h>

namespace tac {

/// The profile and the devices that a job's options select.
class Chip {
public:
  /// As the runtime of `module` sees them; see `adaptedTo`.
  static absl::StatusOr<std::shared_ptr<const Chip>> of(const v1::PartitionOptions &options,
                                                        mlir::ModuleOp module);

  const v1::Profile &profile() const { return *chosenProfile; }
  /// The devices in use, the host first.
  llvm::ArrayRef<Target> targets() const { return allTargets; }

private:
  v1::Profile givenProfile;
  /// A built-in profile, or `givenProfile`.
  const v1::Profile *chosenProfile = nullptr;
  std::vector<Target> allTargets;
};

} // namespace tac
