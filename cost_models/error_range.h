#pragma once

// How far a measured time may lie from its prediction.

#include "cost_models/work.h"

namespace tac {

/// The kind of work that errors are recorded for, as `v1::Accuracy` names it: the precision of most
/// of the arithmetic, and whether there is attention or a 3-D convolution. For example, "whole
/// float transformers".
class WorkKind {
public:
  void add(const Work &work);
  std::string subject() const;

private:
  std::array<double, v1::Precision_ARRAYSIZE> flops{};
  bool hasAttention = false;
  bool hasVolumes = false;
};

/// A prediction, and the range that is expected to hold nine measurements in ten.
struct TimeRange {
  /// Errors of one model's ops go together, so ranges add without cancelling.
  void add(double moreUs, double factor) {
    us += moreUs;
    lowUs += moreUs / factor;
    highUs += moreUs * factor;
  }
  void add(const TimeRange &more, double times) {
    us += more.us * times;
    lowUs += more.lowUs * times;
    highUs += more.highUs * times;
  }

  double us = 0;
  double lowUs = 0;
  double highUs = 0;
};

/// The factors by which one device's times may be off, either way, on one kind of work.
struct RangeFactors {
  static RangeFactors of(const v1::Profile &profile, llvm::StringRef device,
                         llvm::StringRef subject);

  double fitted = 1;
  /// For a cost that comes from estimated coefficients, or from unknown work.
  double estimated = 1;
  /// The profile records no errors on such work.
  bool isAssumed = false;
};

} // namespace tac
