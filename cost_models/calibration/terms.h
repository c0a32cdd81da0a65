#pragma once

// The cost model is linear, so the fit treats each group of coefficients, and the amounts that they
// are multiplied by, as vectors. These functions give both in the same order.

#include "cost_models/device_model.h"

namespace tac {

/// One group of a profile's coefficients: those of a kernel at one precision, or those of a
/// device's launches and transfers.
struct CoefficientGroup {
  struct Kernel {
    v1::KernelClass kernelClass;
    v1::Precision precision;
    auto operator<=>(const Kernel &) const = default;
  };
  auto operator<=>(const CoefficientGroup &) const = default;

  /// An index into the profile's devices.
  int device = 0;
  /// Empty for the transfer cost.
  std::optional<Kernel> kernel;
};

using Terms = std::array<double, 5>;
constexpr size_t termCount = std::tuple_size_v<Terms>;
/// The place of `us_per_mb_weights` among a kernel's terms.
constexpr size_t weightsTerm = 4;

inline Terms termsOf(const KernelAmounts &amounts) {
  return {amounts.launches, amounts.megaflops, amounts.megabytesRead, amounts.megabytesWritten,
          amounts.megabytesOfWeights};
}

inline Terms termsOf(const v1::KernelCost &cost) {
  return {cost.fixed_us(), cost.us_per_mflop(), cost.us_per_mb_read(), cost.us_per_mb_written(),
          cost.us_per_mb_weights()};
}

inline void setCoefficients(v1::KernelCost &cost, const Terms &terms) {
  const auto [fixed, perMegaflop, perMegabyteRead, perMegabyteWritten, perMegabyteOfWeights] =
      terms;
  cost.set_fixed_us(fixed);
  cost.set_us_per_mflop(perMegaflop);
  cost.set_us_per_mb_read(perMegabyteRead);
  cost.set_us_per_mb_written(perMegabyteWritten);
  cost.set_us_per_mb_weights(perMegabyteOfWeights);
}

inline Terms termsOf(const TransferAmounts &amounts) {
  return {amounts.launches, amounts.uploads, amounts.megabytesUp, amounts.downloads,
          amounts.megabytesDown};
}

inline Terms termsOf(const v1::Handover &cost) {
  return {cost.launch_us(), cost.upload().fixed_us(), cost.upload().us_per_mb(),
          cost.download().fixed_us(), cost.download().us_per_mb()};
}

inline void setCoefficients(v1::Handover &cost, const Terms &terms) {
  const auto [launch, perUpload, perMegabyteUp, perDownload, perMegabyteDown] = terms;
  cost.set_launch_us(launch);
  cost.mutable_upload()->set_fixed_us(perUpload);
  cost.mutable_upload()->set_us_per_mb(perMegabyteUp);
  cost.mutable_download()->set_fixed_us(perDownload);
  cost.mutable_download()->set_us_per_mb(perMegabyteDown);
}

} // namespace tac
