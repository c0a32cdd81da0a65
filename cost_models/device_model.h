#pragma once

#include "cost_models/work.h"

#include <llvm/ADT/StringMap.h>

namespace tac {

/// Five figures or amounts. For a kernel: one launch, megaflops, and megabytes read, written and of
/// weights. For a handover: launches, uploads, megabytes up, downloads, megabytes down.
using Terms = std::array<double, 5>;

Terms figuresOf(const v1::KernelCost &cost);
Terms figuresOf(const v1::Handover &handover);
void setFigures(v1::KernelCost &cost, const Terms &figures);
void setFigures(v1::Handover &handover, const Terms &figures);

/// The precision whose price this one takes on a device that has none for it; else itself.
inline v1::Precision generalPrecisionOf(v1::Precision precision) {
  return precision == v1::PRECISION_UINT8 ? v1::PRECISION_INT8 : precision;
}

Terms uploadAmounts(double bytes);
Terms downloadAmounts(double bytes);

/// Work as one device does it: the entry that prices it, and what to multiply its figures by.
struct KernelUse {
  v1::KernelClass kernel;
  v1::Precision precision;
  Terms amounts;
};

/// An op's time by itself, and inside the kernel of its producer.
struct OpPrice {
  double aloneUs;
  /// Never above `aloneUs`.
  double fusedUs;
  /// The profile marks the coefficients of each as estimates.
  bool isAloneEstimate = false;
  bool isFusedEstimate = false;
};

/// Predicts how long things take on one device, in microseconds.
class DeviceModel {
public:
  /// `device` is of a checked profile, and outlives this.
  explicit DeviceModel(const v1::Device &device);

  /// By the op's type if the device has a price for that, else by `work`, which is the op's.
  OpPrice priceOf(const OpView &op, const Work &work) const;

  double computeUs(const Work &work) const;
  /// Inside the kernel of its producer, if the device does that. Never above `computeUs`.
  double fusedUs(const Work &work) const;
  double uploadUs(const TensorFacts &tensor) const;
  double downloadUs(const TensorFacts &tensor) const;

  KernelUse useFor(const Work &work, bool mayFuse) const;
  /// One for each of the op's parts, if it has any.
  llvm::SmallVector<KernelUse, 1> usesFor(const OpView &op, bool mayFuse) const;
  const v1::KernelCost &costOf(v1::KernelClass kernel, v1::Precision precision) const {
    return *costs[kernel][precision];
  }

private:
  double priceOf(const KernelUse &use) const;

  const v1::Device &device;
  Terms handover;
  llvm::StringMap<const v1::OpCost *> opCosts;
  bool fuses = false;
  std::array<std::array<const v1::KernelCost *, v1::Precision_ARRAYSIZE>, v1::KernelClass_ARRAYSIZE>
      costs{};
};

} // namespace tac
