#pragma once

// Makes the accelerators of LiteRT's CompiledModel follow plans. Their interface is internal to
// LiteRT, so the size and version of each table is checked before it is used.

#include "runtime/following.h"

namespace tac::runtime {

namespace abi {

struct Header {
  uint16_t size;
  uint16_t major;
  uint16_t minor;
  uint16_t reserved;
};

/// The functions that LiteRT hands to an accelerator.
struct RuntimeTable {
  Header header;
  Pointers<18> unused;
  int (*unwrapDelegate)(void *wrapper, Delegate **);
};

using CreateDelegate = int (*)(RuntimeTable *, void *environment, void *accelerator, void *options,
                               void **wrapper);

struct AcceleratorTable {
  Header header;
  int (*getName)(void *accelerator, const char **);
  Pointers<3> unused;
  CreateDelegate createDelegate;
  Pointers<2> metrics;
  Header buffersHeader;
  Pointers<6> bufferFunctions;
  std::array<int, 2> bufferTags;
  size_t bufferTypeCount;
  std::array<int, 16> bufferTypes;
};

} // namespace abi

/// For all accelerators of the process, and for the models that are compiled from now on.
void setAcceleratorSettings(Settings settings);

/// While one exists, the models that its thread compiles are left to the stock accelerators. The
/// steps of a split hold no plan, which a strict mode would refuse.
class WithoutPlans {
public:
  WithoutPlans();
  WithoutPlans(const WithoutPlans &) = delete;
  WithoutPlans &operator=(const WithoutPlans &) = delete;
  ~WithoutPlans();
};

/// Redirects the environment's GPU accelerator and XNNPACK. Throws `Error` if one is of an unknown
/// version, after redirecting the other.
void redirectAccelerators(void *litert, void *environment);

/// The table of the real GPU accelerator in `folder` or on the library path, redirected. Throws
/// `Error` if there is none of a known version.
abi::AcceleratorTable standInTable(const std::string &folder);

/// Whether an accelerator for the GPU is registered.
bool hasGpuAccelerator(void *litert, void *environment);

} // namespace tac::runtime
