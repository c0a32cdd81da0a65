#pragma once

#include "cost_models/calibration/terms.h"

namespace tac {

/// How firmly the ratios between the host's starting coefficients are held.
enum class Prior : std::uint8_t {
  Weak,
  /// The ratios barely move, except that a transformer's matrix products may move together. A model
  /// with a large error is treated as an outlier.
  Strong
};

/// One term of a group's coefficients.
struct Coefficient {
  const CoefficientGroup &group;
  size_t term;
};

/// The prior covariance of the log scale factors of two coefficients of `device`. A chip may be
/// faster as a whole, at one precision, at one kind of work, at one kernel, or in one coefficient.
double priorCovariance(const v1::Device &device, Prior prior, Coefficient a, Coefficient b);

} // namespace tac
