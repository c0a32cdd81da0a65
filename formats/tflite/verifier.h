#pragma once

#include "formats/tflite/dispatch_options.h"
#include "formats/tflite/schema.h"
#include "support/status.h"

#include <llvm/ADT/DenseSet.h>

namespace tac::tflite {

/// A file whose offsets and indices can all be followed safely.
struct VerifiedFile {
  /// The bytes of a buffer, whether it is stored inside the flatbuffer or by offset.
  llvm::StringRef bufferData(uint32_t index) const;
  llvm::StringRef customOptions(const wire::Operator &op) const;
  /// Where the compiled program of a DISPATCH_OP lies. Nothing for any other operator.
  std::optional<DispatchOptions> programOf(const wire::Operator &op) const;

  llvm::StringRef bytes;
  const wire::Model *model = nullptr;
  /// Where the last thing that the model refers to ends.
  uint64_t end = 0;
  /// The first field or table that is newer than the schema, with its place. Empty if none is.
  std::string firstUnknown;
  /// The operators that hold such a field or table.
  llvm::DenseSet<const void *> operatorsWithUnknowns;
};

/// Offsets of 0 and 1 are placeholders, and refer to nothing.
inline bool isFileOffset(uint64_t offset) { return offset > 1; }

bool hasTfliteIdentifier(llvm::StringRef bytes);

/// Errors name the place, as in "subgraphs[0].tensors[3].name".
absl::StatusOr<VerifiedFile> verifyFile(llvm::StringRef bytes);

} // namespace tac::tflite
