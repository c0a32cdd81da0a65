#pragma once

#include "cost_models/work.h"

namespace tac {

/// Predicts how long things take on one device, in microseconds.
class DeviceModel {
public:
  /// `device` has passed `checkProfile`, and outlives this.
  explicit DeviceModel(const v1::Device &device);

  double computeUs(const Work &work) const;
  double uploadUs(const TensorFacts &tensor) const;
  double downloadUs(const TensorFacts &tensor) const;

private:
  const v1::Device &device;
  std::array<std::array<const v1::KernelCost *, v1::Precision_ARRAYSIZE>, v1::KernelClass_ARRAYSIZE>
      costs{};
};

} // namespace tac
