#include "server/upload.h"

#include "formats/tflite/verifier.h"

namespace tac {
namespace {

/// A .tflite file has its identifier in the second half of these bytes.
constexpr size_t headSize = 8;

} // namespace

absl::Status Upload::checkSize(uint64_t bytes) const {
  if (bytes <= limit)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      text("the model is over the server's limit of {0} bytes", limit));
}

absl::Status Upload::append(llvm::StringRef chunk) {
  TAC_RETURN_IF_ERROR(checkSize(received + chunk.size()));
  if (storage.descriptor() < 0) {
    TAC_ASSIGN_OR_RETURN(storage, ScratchFile::create());
  }
  received += chunk.size();
  head += chunk.take_front(headSize - head.size());
  digester.add(chunk);
  return storage.append(chunk);
}

absl::StatusOr<llvm::StringRef> Upload::bytes() {
  TAC_ASSIGN_OR_RETURN(mapping, Mapping::of(storage));
  return mapping.bytes();
}

const v1::Digest &Upload::digest() {
  if (!finalDigest)
    finalDigest = digester.finish();
  return *finalDigest;
}

bool Upload::isTflite() const { return tflite::hasTfliteIdentifier(head); }

} // namespace tac
