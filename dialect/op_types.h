#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace tac {

/// The ops of the `tfl` dialect without its prefix, such as "conv_2d". Needs no context.
llvm::ArrayRef<llvm::StringRef> tflOpTypes();

} // namespace tac
