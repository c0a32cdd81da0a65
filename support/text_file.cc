#include "support/files.h"
#include "support/text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <zlib.h>

namespace tac {
namespace {

namespace fs = llvm::sys::fs;

constexpr size_t largestText = size_t{1} << 30;
using Chunk = std::array<char, 1 << 16>;

absl::Status tooLarge(llvm::StringRef path) {
  return absl::ResourceExhaustedError(text("{0} is over the limit of 1 GiB", quote(path)));
}

absl::Status cannotRead(llvm::StringRef path, llvm::Error error) {
  return absl::NotFoundError(
      text("cannot read {0}: {1}", quote(path), llvm::toString(std::move(error))));
}

absl::StatusOr<std::string> readBytes(const std::string &path) {
  llvm::Expected<fs::file_t> file =
      path == "-" ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file)
    return cannotRead(path, file.takeError());
  const llvm::scope_exit closeFile([&] {
    if (path != "-")
      std::ignore = fs::closeFile(*file);
  });
  if (fs::file_status status; !fs::status(*file, status) && status.getSize() > largestText)
    return tooLarge(path);

  std::string bytes;
  for (Chunk chunk{};;) {
    llvm::Expected<size_t> size = fs::readNativeFile(*file, chunk);
    if (!size)
      return cannotRead(path, size.takeError());
    if (*size == 0)
      return bytes;
    if (bytes.size() + *size > largestText)
      return tooLarge(path);
    bytes.append(chunk.data(), *size);
  }
}

bool isGzip(llvm::StringRef bytes) { return bytes.starts_with("\x1f\x8b"); }

/// Writes the contents of each gzip member to `out`, and returns their size.
absl::StatusOr<size_t> gunzip(llvm::StringRef bytes, llvm::StringRef path, llvm::raw_ostream &out) {
  constexpr int gzipFraming = 16;
  z_stream stream{.next_in = const_cast<Bytef *>(bytes.bytes_begin()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  int code = inflateInit2(&stream, MAX_WBITS + gzipFraming);
  const llvm::scope_exit end([&] { inflateEnd(&stream); });
  size_t total = 0;
  for (Chunk chunk{}; code == Z_OK;) {
    stream.next_out = reinterpret_cast<Bytef *>(chunk.data());
    stream.avail_out = chunk.size();
    code = inflate(&stream, Z_NO_FLUSH);
    const size_t size = chunk.size() - stream.avail_out;
    total += size;
    if (total > largestText)
      return tooLarge(path);
    out.write(chunk.data(), size);
    if (code == Z_STREAM_END && isGzip(bytes.take_back(stream.avail_in)))
      code = inflateReset(&stream);
  }
  if (code != Z_STREAM_END)
    return invalid("cannot read {0}: {1}", printable(path),
                   stream.msg ? stream.msg : "unexpected end of file");
  return total;
}

} // namespace

absl::StatusOr<std::string> readTextFile(const std::string &path) {
  TAC_ASSIGN_OR_RETURN(std::string bytes, readBytes(path));
  if (!isGzip(bytes))
    return bytes;
  // The first pass keeps nothing, so that a small file that unpacks past the limit takes no memory.
  llvm::raw_null_ostream nowhere;
  TAC_ASSIGN_OR_RETURN(const size_t size, gunzip(bytes, path, nowhere));
  std::string contents;
  contents.reserve(size);
  llvm::raw_string_ostream stream(contents);
  TAC_RETURN_IF_ERROR(gunzip(bytes, path, stream).status());
  return contents;
}

} // namespace tac
