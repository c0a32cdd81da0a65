// LLVM's call of arc4random, for the names of temporary files, is all that needs glibc 2.36. With
// this definition, glibc 2.35 will do, as on Ubuntu 22.04.

#include <cstdint>
#include <cstdlib>
#include <unistd.h>

extern "C" uint32_t arc4random() noexcept {
  uint32_t number = 0;
  // There is no way to report a failure.
  if (getentropy(&number, sizeof number) != 0)
    std::abort();
  return number;
}
