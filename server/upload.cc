#include "server/upload.h"

#include <llvm/Support/FileSystem.h>

#include <unistd.h>

namespace tac {
namespace {

absl::Status cannotStore(std::error_code error) {
  return absl::UnavailableError("the server cannot store the model: " + error.message());
}

} // namespace

Upload::~Upload() {
  if (descriptor >= 0)
    close(descriptor);
}

absl::Status Upload::append(llvm::StringRef chunk) {
  size += chunk.size();
  if (size > mostBytes)
    return absl::ResourceExhaustedError("the model is over the server's limit of 16 GiB");
  if (descriptor < 0) {
    llvm::SmallString<128> path;
    if (const std::error_code error =
            llvm::sys::fs::createTemporaryFile("tac", "", descriptor, path))
      return cannotStore(error);
    unlink(path.c_str());
  }
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  stream << chunk;
  const std::error_code error = stream.error();
  stream.clear_error();
  return error ? cannotStore(error) : absl::OkStatus();
}

absl::StatusOr<llvm::StringRef> Upload::bytes() {
  if (size == 0)
    return llvm::StringRef();
  auto buffer = llvm::MemoryBuffer::getOpenFile(descriptor, "upload", size,
                                                /*RequiresNullTerminator=*/false,
                                                /*IsVolatile=*/false, llvm::Align(4096));
  if (!buffer)
    return cannotStore(buffer.getError());
  mapping = std::move(*buffer);
  return mapping->getBuffer();
}

} // namespace tac
