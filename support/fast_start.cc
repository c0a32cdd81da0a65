#include "support/fast_start.h"

#include <llvm/Support/Alignment.h>

#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tac {

/// The linker puts this in the place of the constructor by which each generated file of messages
/// registers its descriptors before `main`. Protobuf registers them itself when one is first used.
// NOLINTNEXTLINE(misc-use-internal-linkage)
void skipDescriptorRegistration() asm(
    "__wrap__ZN6google8protobuf8internal20AddDescriptorsRunnerC1EPKNS1_15DescriptorTableE");
void skipDescriptorRegistration() {}

void useHugePagesForHeap() {
  constexpr int hugePage = 2 << 20;
  constexpr int reserve = 4 * hugePage;
  // The heap grows by the reserve at once, and holds blocks of up to that size.
  if (mallopt(M_TOP_PAD, reserve) == 0 || mallopt(M_MMAP_THRESHOLD, reserve) == 0)
    return;
  // A block that is never touched takes the heap's top to just below a huge page. One write above
  // that, even of malloc's own header, would give the whole page small ones.
  constexpr size_t headers = 64;
  char *end = static_cast<char *>(sbrk(0)) + headers + headers;
  const size_t gap = llvm::offsetToAlignedAddr(end, llvm::Align(hugePage));
  static void *volatile const padding = std::malloc(mallinfo2().keepcost + gap + headers);
  if (padding)
    madvise(end + gap, reserve - hugePage, MADV_HUGEPAGE);
}

} // namespace tac
