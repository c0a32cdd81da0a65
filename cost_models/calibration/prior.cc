#include "cost_models/calibration/prior.h"

#include <cmath>

namespace tac {
namespace {

/// The variances of log scale factors, by what shares a factor. That of the whole device is 1.
struct Variances {
  double precision = 0.25;
  /// One term of every kernel, such as the cost of a flop.
  double term = 2;
  double kernel = 0.25;
  /// One term of one kernel.
  double coefficient = 0.35;
  /// The share of the last two that the precisions of a kernel have in common.
  double acrossPrecisions = 0;
  /// The share of them that the kernels of one unit, for matrices or for vectors, have in common.
  double acrossUnit = 0;
  /// Scales their standard deviations for the cost of reading weights.
  double weights = 1;
  /// Scales them for launches and transfers.
  double transfers = 2;
};

/// A tiled NPU runs every precision of a kernel on the same unit, and one bus carries the weights
/// of all kernels. Its matrix and vector units differ more than the kernels of a CPU or GPU do.
constexpr Variances tiled{.term = 0.3,
                          .kernel = 0.8,
                          .coefficient = 1.2,
                          .acrossPrecisions = 0.95,
                          .acrossUnit = 0.4,
                          .weights = 0.2,
                          .transfers = 0.2};

bool isTransformerProduct(v1::KernelClass kernel) {
  return kernel == v1::KERNEL_CLASS_GEMM || kernel == v1::KERNEL_CLASS_ATTENTION;
}

/// A product of many rows is the same computation as a 1x1 convolution, and attention nearly so.
double likenessOf(v1::KernelClass a, v1::KernelClass b) {
  const auto shared = [](v1::KernelClass kernel) {
    return isTransformerProduct(kernel) ? v1::KERNEL_CLASS_POINTWISE : kernel;
  };
  return (shared(a) == shared(b) ? 0.9 : 0) + (a == b ? 0.1 : 0);
}

bool isMatrixKernel(v1::KernelClass kernel) {
  return llvm::is_contained(
      {v1::KERNEL_CLASS_CONVOLUTION, v1::KERNEL_CLASS_DEPTHWISE, v1::KERNEL_CLASS_MATMUL},
      generalClassOf(kernel));
}

double likenessOf(v1::Precision a, v1::Precision b) {
  return (generalPrecisionOf(a) == generalPrecisionOf(b) ? 0.7 : 0) + (a == b ? 0.3 : 0);
}

} // namespace

double priorCovariance(const v1::Device &device, Prior prior, Coefficient a, Coefficient b) {
  const Variances variances = device.has_tiling() ? tiled : Variances();
  const bool isSameTerm = a.term == b.term;
  double own = variances.kernel + (isSameTerm ? variances.coefficient : 0);
  const std::optional<CoefficientGroup::Kernel> &kernelA = a.group.kernel;
  const std::optional<CoefficientGroup::Kernel> &kernelB = b.group.kernel;
  if (!kernelA || !kernelB)
    return a.group == b.group ? variances.transfers * own : 0;

  const double ofKernel =
      likenessOf(kernelA->kernelClass, kernelB->kernelClass) *
      (kernelA->precision == kernelB->precision ? 1 : variances.acrossPrecisions);
  const bool isSameUnit =
      isMatrixKernel(kernelA->kernelClass) == isMatrixKernel(kernelB->kernelClass);
  own *= std::lerp(ofKernel, isSameUnit ? 1.0 : 0.0, variances.acrossUnit);
  for (const size_t term : {a.term, b.term})
    own *= term == weightsTerm ? variances.weights : 1;
  const double ratios = (variances.precision * likenessOf(kernelA->precision, kernelB->precision)) +
                        (isSameTerm ? variances.term : 0) + own;
  if (prior != Prior::Strong || a.group.device != 0)
    return 1 + ratios;
  // A transformer's matrix products run near the processor's peak rate, and a mobile network's
  // small layers do not. So those products share a factor of their own, across all precisions.
  constexpr double productVariance = 0.05;
  constexpr double ratioShrinkage = 0.03;
  const bool areProducts =
      isTransformerProduct(kernelA->kernelClass) && isTransformerProduct(kernelB->kernelClass);
  return 1 + (ratioShrinkage * ratios) + (areProducts ? productVariance : 0);
}

} // namespace tac
