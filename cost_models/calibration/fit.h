#pragma once

#include "cost_models/calibration/terms.h"

#include <map>

namespace tac {

/// A measured time, and the work that it was spent on.
struct Observation {
  /// A device's index in the profile, then a kernel class and a precision, or `handover` twice.
  using Entry = std::tuple<int, int, int>;
  static constexpr int handover = -1;

  void addKernel(int onDevice, const KernelRun &run, double times = 1);
  void addTransfers(int onDevice, const TransferAmounts &more, double times = 1);

  /// The device that was measured. Work that it leaves to the host is in the time too.
  int device = 0;
  double measuredUs = 0;
  /// The expected relative error of its prediction, which sets its weight.
  double noise = 0.15;
  std::string name;
  /// Observations of one family are left out of a fit together.
  std::string family;
  /// Errors are summed up for each device and subject, such as "whole float models".
  std::string subject;
  std::map<Entry, Terms> amounts;
};

struct Calibration {
  struct Prediction {
    /// By the starting profile.
    double beforeUs = 0;
    /// By a fit that did not see the observation's family. Nothing if it has no other to see.
    std::optional<double> leftOutUs;
  };
  struct Errors {
    v1::Accuracy before;
    /// Its count is 0 if nothing could be left out.
    v1::Accuracy after;
  };

  v1::Profile profile;
  /// One for each observation.
  std::vector<Prediction> predictions;
  std::vector<Errors> errors;
};

/// Fits the measured devices of `start`. The fewer observations a device has, the less it moves.
/// A figure that hardly shows in them is scaled like its neighbours, and marked as an estimate.
/// A host that behaves more like XNNPACK's kernels than like its start is fitted from those.
Calibration calibrate(const v1::Profile &start, llvm::ArrayRef<Observation> observations,
                      const v1::Provenance &provenance);

} // namespace tac
