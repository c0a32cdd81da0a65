#pragma once

// An ONNX model may keep its weights in other files, which it names relative to its own folder.

#include "support/files.h"

namespace tac::cli {

/// Opens a file that the model at `modelPath` names. Fails if the name, or a symbolic link, leads
/// out of the model's folder.
absl::StatusOr<std::unique_ptr<MappedFile>> mapExternalFile(const std::string &modelPath,
                                                            const std::string &name);

/// Where the copy of `source` must go for the written models, which are all in one folder. Nothing
/// if it is there already. Fails rather than replace a file that is not an earlier such copy.
absl::StatusOr<std::optional<std::string>>
placeForExternalFile(const MappedFile &source, const std::string &name,
                     llvm::ArrayRef<std::string> writtenModels);

} // namespace tac::cli
