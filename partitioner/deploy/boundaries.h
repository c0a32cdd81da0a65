#pragma once

#include "partitioner/outlining/outline.h"

namespace tac {

/// Each side of a cut becomes a tensor of its own in a .tflite file. This gives the new side the
/// name, stored shape and quantization of the tensor that was cut.
void describeBoundaries(llvm::ArrayRef<Outlined> outlined);

} // namespace tac
