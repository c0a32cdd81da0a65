#include "partitioner/problem/chip.h"

#include "hardware/onnx_runtime.h"
#include "hardware/profile.h"

namespace tac {

absl::StatusOr<std::shared_ptr<const Chip>> Chip::of(const v1::PartitionOptions &options,
                                                     mlir::ModuleOp module) {
  auto chip = std::make_shared<Chip>();
  if (options.has_profile()) {
    TAC_ASSIGN_OR_RETURN(chip->givenProfile, resolveProfile(options.profile()));
    chip->chosenProfile = &chip->givenProfile;
  } else {
    TAC_ASSIGN_OR_RETURN(chip->chosenProfile,
                         builtinProfile(options.has_profile_name()
                                            ? llvm::StringRef(options.profile_name())
                                            : defaultProfileName));
  }
  if (options.has_threads()) {
    chip->givenProfile = chip->profile();
    chip->chosenProfile = &chip->givenProfile;
    TAC_RETURN_IF_ERROR(setThreads(chip->givenProfile, options.threads()));
  }
  if (std::optional<v1::Profile> adapted = adaptedTo(runtimeOf(module), chip->profile())) {
    chip->givenProfile = *std::move(adapted);
    chip->chosenProfile = &chip->givenProfile;
  }
  TAC_ASSIGN_OR_RETURN(const auto devices,
                       selectDevices(chip->profile(), std::vector(options.devices().begin(),
                                                                  options.devices().end())));
  for (const v1::Device *device : devices)
    chip->allTargets.emplace_back(*device);
  return chip;
}

} // namespace tac
