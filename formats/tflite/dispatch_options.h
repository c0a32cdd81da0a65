#pragma once

// LiteRT replaces what it compiles for an NPU by the custom op DISPATCH_OP. The op's options are a
// FlexBuffers map that locates the compiled program by its offset from the start of the file.

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace tac::tflite {

constexpr llvm::StringLiteral dispatchOpCode = "DISPATCH_OP";

struct DispatchOptions {
  uint64_t offset = 0;
  uint64_t size = 0;
  std::string name;
};

/// Nothing unless the map holds exactly LiteRT's three entries.
std::optional<DispatchOptions> decodeDispatchOptions(llvm::StringRef bytes);

/// The length does not depend on the offset or the size, so both can be filled in late.
std::string encodeDispatchOptions(const DispatchOptions &options);

} // namespace tac::tflite
