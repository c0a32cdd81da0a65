#pragma once

// Reads the attributes of other dialects' ops, in whichever way the dialect or a .tflite file holds
// them. Nothing is verified first, so each function takes any attributes.

#include "dialect/op_view.h"

namespace tac::foreign {

/// `fallback` past the end of `values`.
inline int64_t elementOr(llvm::ArrayRef<int64_t> values, size_t index, int64_t fallback) {
  return index < values.size() ? values[index] : fallback;
}

/// The product, clamped so that adding a few such products cannot overflow.
int64_t product(int64_t a, int64_t b);

/// The integers of an attribute, or of a field of the op's dimension numbers. Each is cut to 32
/// bits.
Shape listAttribute(mlir::Operation *op, llvm::StringRef name);
int64_t numberAttribute(mlir::Operation *op, llvm::StringRef name, int64_t fallback);
/// A string, or the text of an attribute of the op's dialect.
llvm::StringRef sourceAttribute(mlir::Operation *op, llvm::StringRef name);

/// The positions of a tensor's axes. `outer` is the batch axis of data, and the axis of output
/// channels in a filter, where `channels` is that of the input channels.
struct Layout {
  int64_t outer = 0;
  int64_t channels = 0;
  Shape spatial;
};

/// Of an HLO convolution's input, filter and result.
std::array<Layout, 3> convolutionLayouts(mlir::Operation *op);

} // namespace tac::foreign
