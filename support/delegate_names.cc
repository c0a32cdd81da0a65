#include "support/delegate_names.h"

#include <llvm/ADT/STLExtras.h>

namespace tac {

DeviceKind deviceKindOfDelegate(llvm::StringRef delegateName) {
  const auto mentions = [&](std::initializer_list<llvm::StringRef> words) {
    return llvm::any_of(words, [&](auto word) { return delegateName.contains_insensitive(word); });
  };
  if (mentions({"xnnpack", "ynnpack", "flex"}))
    return DeviceKind::Host;
  if (mentions({"gpu", "metal", "opencl", "opengl", "vulkan", "drift", "litert_cl"}))
    return DeviceKind::Gpu;
  if (mentions({"hexagon"}))
    return DeviceKind::Dsp;
  return mentions({"qnn", "dispatch", "npu"}) ? DeviceKind::Npu : DeviceKind::Unknown;
}

llvm::StringRef acceleratorName(DeviceKind kind) {
  switch (kind) {
  case DeviceKind::Gpu:
    return "GPU";
  case DeviceKind::Dsp:
    return "DSP";
  case DeviceKind::Npu:
    return "NPU";
  case DeviceKind::Unknown:
  case DeviceKind::Host:
    break;
  }
  return "";
}

} // namespace tac
