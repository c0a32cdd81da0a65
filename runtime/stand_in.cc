// A library that LiteRT loads as its GPU accelerator. It is the real one, made to follow plans.

#include "runtime/accelerator.h"
#include "runtime/tac_runtime.h"

#include <cstdlib>
#include <dlfcn.h>

extern "C" {
/// While it is all zeros, LiteRT passes over it and loads the real accelerator.
// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): LiteRT looks this up.
TAC_EXPORT tac::runtime::abi::AcceleratorTable LiteRtAcceleratorImpl;
// NOLINTNEXTLINE(misc-use-internal-linkage): tells this library from a real accelerator.
TAC_EXPORT char tacIsStandIn;
}

namespace tac::runtime {
namespace {

__attribute__((constructor)) void fillTable() try {
  const char *variable = std::getenv("TAC_RUNTIME_MODE");
  const std::string_view mode = variable ? variable : "";
  if (!mode.empty() && mode != "follow" && mode != "strict" && mode != "off")
    log("TAC_RUNTIME_MODE is not follow, strict or off, and is taken as follow");
  setAcceleratorSettings({.isOff = mode == "off", .isStrict = mode == "strict"});
  Dl_info self{};
  const std::string path = dladdr(&tacIsStandIn, &self) && self.dli_fname ? self.dli_fname : "";
  LiteRtAcceleratorImpl = standInTable(path.substr(0, path.rfind('/') + 1));
} catch (const std::exception &error) {
  log(error.what());
}

} // namespace
} // namespace tac::runtime
