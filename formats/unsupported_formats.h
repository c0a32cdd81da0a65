#pragma once

#include <llvm/ADT/StringRef.h>

namespace tac {

/// For a file in a well-known format that is not read: which format it is, and how to get a model
/// that is. Empty for any other file. Goes by content alone, and looks at a bounded part of it.
llvm::StringRef adviceOnUnsupportedFormat(llvm::StringRef bytes);

} // namespace tac
