#pragma once

#include "runtime/stored_plan.h"

#include <dlfcn.h>

namespace tac::runtime {

/// A function of libLiteRt.so. It is looked up and not linked, so one build serves any release.
template <typename... Arguments>
class Function {
public:
  Function(void *library, const char *name)
      : name(name), address(reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))) {
    if (!address)
      throw Error(std::string("this version of LiteRT has no ") + name);
  }

  void operator()(Arguments... arguments) const {
    if (const int status = address(arguments...); status != 0)
      throw Error(name + std::string(" failed with status ") + std::to_string(status));
  }

private:
  const char *name;
  int (*address)(Arguments...);
};

/// Calls a function that returns a LiteRtStatus. The arguments must have its exact types.
template <typename... Arguments>
void call(void *library, const char *name, Arguments... arguments) {
  Function<Arguments...>(library, name)(arguments...);
}

} // namespace tac::runtime
