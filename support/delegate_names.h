#pragma once

#include <llvm/ADT/StringRef.h>

namespace tac {

enum class DeviceKind : std::uint8_t { Unknown, Host, Gpu, Dsp, Npu };

/// Where a LiteRT delegate computes, by the name that the runtime gives its nodes, such as
/// "TfLiteXNNPackDelegate" or "LITERT_CL". NNAPI and Core ML choose at run time, so are unknown.
DeviceKind deviceKindOfDelegate(llvm::StringRef delegateName);

/// "GPU", "DSP" or "NPU", as the built-in profiles name their accelerators. Empty for other kinds.
llvm::StringRef acceleratorName(DeviceKind kind);

} // namespace tac
