#include "server/upload.h"

#include "formats/common/model_format.h"

namespace tac {
namespace {

constexpr uint64_t largestInMemory = uint64_t{1} << 20;

} // namespace

absl::Status Upload::checkSize(uint64_t bytes) const {
  if (bytes <= limit)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      text("the model is over the server's limit of {0} bytes", limit));
}

absl::Status Upload::makeRoom(uint64_t size) {
  const bool isLarge = size > largestInMemory;
  if (storage.descriptor() >= 0 && (isOnDisk || !isLarge))
    return absl::OkStatus();
  TAC_ASSIGN_OR_RETURN(ScratchFile file, isLarge ? space.createFile() : space.createFileInMemory());
  if (received > 0) {
    TAC_ASSIGN_OR_RETURN(const Mapping earlier, Mapping::of(storage));
    TAC_RETURN_IF_ERROR(space.append(file, earlier.bytes()));
  }
  storage = std::move(file);
  isOnDisk = isLarge;
  return absl::OkStatus();
}

absl::Status Upload::append(llvm::StringRef chunk) {
  TAC_RETURN_IF_ERROR(checkSize(received + chunk.size()));
  TAC_RETURN_IF_ERROR(makeRoom(std::max(expected, received + chunk.size())));
  received += chunk.size();
  firstBytes += chunk.take_front(detectedBytes - firstBytes.size());
  digester.add(chunk);
  return space.append(storage, chunk);
}

const v1::Digest &Upload::digest() {
  if (!finalDigest)
    finalDigest = digester.finish();
  return *finalDigest;
}

} // namespace tac
