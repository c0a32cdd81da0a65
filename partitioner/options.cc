#include "partitioner/options.h"

#include "hardware/profile.h"
#include "support/text.h"

namespace tac {

absl::Status setProfile(v1::PartitionOptions &options, const std::string &nameOrPath) {
  if (!namesProfileFile(nameOrPath)) {
    options.set_profile_name(printable(nameOrPath));
    return absl::OkStatus();
  }
  TAC_ASSIGN_OR_RETURN(*options.mutable_profile(), readProfile(nameOrPath));
  return absl::OkStatus();
}

void addDevices(v1::PartitionOptions &options, llvm::ArrayRef<std::string> names) {
  for (const llvm::StringRef name : names)
    if (!name.trim().empty())
      options.add_devices(printable(name));
}

std::string modelNameFor(llvm::StringRef path) { return path == "-" ? "<stdin>" : printable(path); }

} // namespace tac
