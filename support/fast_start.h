#pragma once

// For programs that run for milliseconds. See also `tac_link_for_fast_start` in CMake.

namespace tac {

/// Takes the next megabytes of the heap from huge pages, where the kernel offers them. A typical
/// job otherwise spends an eighth of its time in page faults. Call it first in `main`.
void useHugePagesForHeap();

} // namespace tac
