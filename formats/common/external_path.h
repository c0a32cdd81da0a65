#pragma once

#include "support/status.h"

namespace tac {

/// Fails unless the path of a file that a model names is relative, and stays below the model's
/// folder. It looks at no file, so it says nothing of symbolic links.
absl::Status checkExternalPath(llvm::StringRef path);

} // namespace tac
