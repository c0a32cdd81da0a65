#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace tac {

/// One measurement of a sum of unknown positive figures.
struct Equation {
  double predict(llvm::ArrayRef<double> figures) const;

  /// Each is the index of a figure, and what to multiply it by.
  std::vector<std::pair<size_t, double>> terms;
  double measured = 1;
  /// The standard deviation of the logarithm of predicted over measured.
  double noise = 1;
};

/// The covariance of the logarithms of the factors by which two figures change.
using Covariance = llvm::function_ref<double(size_t, size_t)>;

enum class Outliers : std::uint8_t {
  /// As hard as moderate misses, and no harder.
  Pull,
  /// The further out, the less they count.
  Fade
};

/// The most probable figures, given that they are `start` times log-normal factors. They stay
/// positive, and one that no equation holds follows those that it varies with.
std::vector<double> fitFigures(llvm::ArrayRef<const Equation *> equations,
                               llvm::ArrayRef<double> start, Covariance covariance,
                               Outliers outliers = Outliers::Pull);

} // namespace tac
