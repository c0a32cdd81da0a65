#pragma once

#include "dialect/inference_type.h"
#include "dialect/op_view.h"

#include <tac/v1/profile.pb.h>

namespace tac {

/// Data that an op moves. Elements are counted too, as a device may compute in another type.
struct Traffic {
  /// The part of one tensor that is moved.
  struct Part {
    double elements;
    /// The size of the last axis.
    int64_t channels;
    uint32_t bits;
    bool isFloat;
  };

  void add(const TensorFacts &tensor, double share = 1);
  void add(const Traffic &more);

  double elements = 0;
  double bytes = 0;
  llvm::SmallVector<Part, 2> parts;
};

/// What an op does, whichever device does it.
struct Work {
  v1::KernelClass kernel = v1::KERNEL_CLASS_UNSPECIFIED;
  v1::Precision precision = v1::PRECISION_FLOAT;
  /// A multiply-add counts as two.
  double flops = 0;
  Traffic read;
  Traffic written;
  Traffic weights;
  /// The channels that one group of a convolution or product reads and writes; 0 where a
  /// device's alignment of them costs nothing.
  int64_t channelsIn = 0;
  int64_t channelsOut = 0;
  int64_t groups = 1;
  /// The pixels of a convolution's result; 0 for any other op.
  int64_t height = 0;
  int64_t width = 0;
  /// The 4x4 tiles of the result, if this is a convolution that Winograd's method can compute.
  double winogradTiles = 0;
};

/// Integer weights with float activations, of any width.
inline bool isHybrid(v1::Precision precision) {
  return precision == v1::PRECISION_HYBRID || precision == v1::PRECISION_HYBRID_INT4 ||
         precision == v1::PRECISION_HYBRID_BLOCKWISE;
}

/// An unknown op is taken to touch each of its elements once. A control-flow op does
/// no work of its own: that of its bodies is counted with them. An op with a `decomposition` does
/// the work of its parts.
Work workOf(const OpView &op);

/// The class whose coefficients apply on a device that has none for `kernel`; else `kernel`.
v1::KernelClass generalClassOf(v1::KernelClass kernel);

/// For an element-wise op that can run inside the kernel of a producer: the operand from there.
/// Nothing else reads that tensor. Null for any other op.
const TensorFacts *fusedOperand(const OpView &op);

} // namespace tac
