#pragma once

// Compares a run's outputs with the reference's.

#include <map>
#include <optional>
#include <string>

namespace tac::device {

struct Output {
  /// As profiles write it, such as "f32".
  std::string type;
  double zeroPoint = 0;
  std::string bytes;
};

/// By signature key and position.
using OutputKey = std::pair<std::string, int64_t>;
using Outputs = std::map<OutputKey, Output>;

/// The norm of the difference, as a share of the norm of `expected`. Integers of 8 and 16 bits may
/// be one step off. Infinite if the types or sizes differ, or if only `actual` is not finite.
double relativeError(const Output &expected, const Output &actual);

struct Comparison {
  bool matches() const { return error <= tolerance; }
  std::string describe() const;

  OutputKey output;
  double error = 0;
  double tolerance = 0;
};

class OutputCheck {
public:
  /// Unless `tolerance` is given, each output gets one for its type. That is widened where
  /// `secondOpinion`, from other CPU kernels, shows that the model magnifies rounding.
  OutputCheck(Outputs reference, const Outputs &secondOpinion, std::optional<double> tolerance,
              bool fp16);

  /// For the output that is worst against its tolerance.
  Comparison compare(const Outputs &actual) const;

private:
  Outputs reference;
  std::map<OutputKey, double> tolerances;
};

} // namespace tac::device
