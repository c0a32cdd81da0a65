#include "server/spare_files.h"

#include <llvm/Support/MathExtras.h>

namespace tac {
namespace {

constexpr uint64_t largest = uint64_t{2} << 20;

} // namespace

// Never destroyed, as a service may outlive `main`.
SpareFiles &SpareFiles::onDisk() {
  static SpareFiles &files = *new SpareFiles(ScratchFile::create, 32);
  return files;
}

SpareFiles &SpareFiles::inMemory() {
  static SpareFiles &files = *new SpareFiles(ScratchFile::createInMemory, 16);
  return files;
}

absl::StatusOr<ScratchFile> SpareFiles::take(uint64_t size) {
  std::unique_lock lock(mutex);
  const auto nearest = std::ranges::min_element(
      spares, {}, [&](const auto &spare) { return llvm::AbsoluteDifference(spare.first, size); });
  // To cut a large file short costs more than a new one.
  if (nearest == spares.end() || size > largest || nearest->first > (2 * size) + (64 << 10)) {
    lock.unlock();
    return make();
  }
  ScratchFile file = std::move(nearest->second);
  spares.erase(nearest);
  return file;
}

void SpareFiles::give(ScratchFile file) {
  const uint64_t size = file.size();
  if (size > largest || !file.rewind())
    return;
  const std::scoped_lock lock(mutex);
  spares.emplace_back(size, std::move(file));
  if (spares.size() > most) {
    // Closed on return, outside of the lock.
    file = std::move(spares.front().second);
    spares.pop_front();
  }
}

} // namespace tac
