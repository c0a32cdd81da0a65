#pragma once

#include "cost_models/work.h"
#include "support/status.h"

#include <llvm/ADT/StringMap.h>

namespace tac {

/// What the coefficients of a `v1::KernelCost` are multiplied by.
struct KernelAmounts {
  double launches = 0;
  double megaflops = 0;
  double megabytesRead = 0;
  double megabytesWritten = 0;
  double megabytesOfWeights = 0;
};

/// What the coefficients of a `v1::Handover` are multiplied by.
struct TransferAmounts {
  static TransferAmounts upload(double bytes) { return {.uploads = 1, .megabytesUp = bytes / 1e6}; }
  static TransferAmounts download(double bytes) {
    return {.downloads = 1, .megabytesDown = bytes / 1e6};
  }

  double launches = 0;
  double uploads = 0;
  double megabytesUp = 0;
  double downloads = 0;
  double megabytesDown = 0;
};

/// One kernel that a device runs: the keys of its coefficients, and their amounts.
struct KernelRun {
  v1::KernelClass kernel;
  v1::Precision precision;
  KernelAmounts amounts;
  /// What a `v1::Correction` looks at, by the number of each feature.
  std::array<float, v1::Correction::Feature_ARRAYSIZE> features{};
  /// The factor that the device's trees apply to the linear cost.
  double correction = 1;
};

/// The predicted cost of one or more ops on one device, and what it is made of.
struct OpCost {
  OpCost &operator+=(const OpCost &more) {
    us += more.us;
    isEstimate |= more.isEstimate;
    kernels.append(more.kernels);
    return *this;
  }

  double us = 0;
  /// The profile marks some of the coefficients as estimates.
  bool isEstimate = false;
  /// None for an op whose cost the profile states by its type.
  llvm::SmallVector<KernelRun, 1> kernels;
};

/// Whether an op may run inside the kernel of its producer. See `fusedOperand`.
enum class Fusion : std::uint8_t { Alone, WithProducer };

/// The precision whose coefficients this one takes on a device that has none for it; else itself.
inline v1::Precision generalPrecisionOf(v1::Precision precision) {
  if (isHybrid(precision))
    return v1::PRECISION_HYBRID;
  return precision == v1::PRECISION_UINT8 ? v1::PRECISION_INT8 : precision;
}

/// The factor by which a size grows when it is rounded up to a multiple of `alignment`.
double padding(int64_t size, uint32_t alignment);

/// Predicts how long things take on one device, in microseconds. Every cost in the product comes
/// from here: those of the search's problem, of rewrites, of calibration and of `tac.cost`.
class DeviceModel {
public:
  /// `device` is of a checked profile, and outlives this.
  explicit DeviceModel(const v1::Device &device);

  /// By the op's type if the profile states a cost for that, else by `work`, which is the op's.
  OpCost costOf(const OpView &op, const Work &work, Fusion fusion = Fusion::Alone) const;

  /// The cost of one kernel. Fusion never raises it.
  OpCost costOf(const Work &work, Fusion fusion = Fusion::Alone) const;

  /// The size of data on the device, which may compute in floats of its own.
  double bytesOf(const Traffic &traffic) const;
  /// The same for the weights of `work`, or for some of them.
  double bytesOfWeights(const Traffic &weights, const Work &work) const;

  double transferUs(const TransferAmounts &amounts) const;

  const v1::KernelCost &coefficientsOf(v1::KernelClass kernel, v1::Precision precision) const {
    return *coefficients[kernel][precision];
  }

private:
  KernelAmounts amountsOf(const Work &work) const;
  KernelRun kernelFor(const Work &work) const;
  OpCost costOf(const KernelRun &run) const;

  const v1::Device &device;
  llvm::StringMap<const v1::OpCost *> statedCosts;
  bool fuses = false;
  std::array<std::array<const v1::KernelCost *, v1::Precision_ARRAYSIZE>, v1::KernelClass_ARRAYSIZE>
      coefficients{};
};

/// Makes the host's coefficients those for this many threads. Fails if the profile does not say how
/// they scale.
absl::Status setThreads(v1::Profile &profile, uint32_t threads);

} // namespace tac
