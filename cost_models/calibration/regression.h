#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <vector>

namespace tac {

/// One measurement of a weighted sum of unknown positive coefficients.
struct Equation {
  double sum(llvm::ArrayRef<double> coefficients) const;
  double biasAt(llvm::ArrayRef<double> coefficients) const {
    return bias ? coefficients[*bias] : 1;
  }
  double predict(llvm::ArrayRef<double> coefficients) const {
    return biasAt(coefficients) * sum(coefficients);
  }

  /// Each is the index of a coefficient, and what to multiply it by.
  std::vector<std::pair<size_t, double>> terms;
  double measured = 1;
  /// The standard deviation of the logarithm of predicted over measured.
  double noise = 1;
  /// The index of a coefficient that multiplies the whole sum, for a systematic error of the timer.
  std::optional<size_t> bias;
};

/// The prior covariance of the logarithms of the factors by which two coefficients change.
using Covariance = llvm::function_ref<double(size_t, size_t)>;

enum class Loss : std::uint8_t {
  /// Huber loss: an outlier weighs no more than a moderate error.
  Huber,
  /// Student's t loss: the larger an outlier is, the less it weighs.
  StudentT
};

/// The maximum a posteriori coefficients, under the prior that they are `start` times log-normal
/// factors. They stay positive, and one that is in no equation follows those that it is correlated
/// with.
std::vector<double> fitCoefficients(llvm::ArrayRef<const Equation *> equations,
                                    llvm::ArrayRef<double> start, Covariance covariance,
                                    Loss kind = Loss::Huber);

} // namespace tac
