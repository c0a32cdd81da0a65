#pragma once

#include "cost_models/calibration/terms.h"

#include <map>

namespace tac {

/// A measured time, and the work that it was spent on.
struct Observation {
  struct Kernel {
    int device = 0;
    KernelRun run;
    double times = 1;
  };

  /// What was timed.
  enum class Scope : std::uint8_t { Op, Model, Other };

  void addKernel(int onDevice, const KernelRun &run, double times = 1);
  void addTransfers(int onDevice, const TransferAmounts &more, double times = 1);

  /// The device that was measured. Work that it leaves to the host is in the time too.
  int device = 0;
  Scope scope = Scope::Other;
  double measuredUs = 0;
  /// The expected relative error of its prediction, which sets its weight.
  double noise = 0.15;
  std::string name;
  /// Observations of one family are held out of a fit together.
  std::string family;
  /// Errors are summarized for each device and subject, such as "whole float models".
  std::string subject;
  /// ONNX Runtime was timed, and not LiteRT.
  bool isOnnxRuntime = false;
  std::map<CoefficientGroup, Terms> amounts;
  std::vector<Kernel> kernels;
};

struct Calibration {
  struct Prediction {
    /// Predicted by the starting profile.
    double beforeUs = 0;
    /// Predicted by a fit that held out the observation's family. Empty if there was nothing else
    /// to fit to.
    std::optional<double> heldOutUs;
    /// The part of that which each of the observation's kernels takes.
    std::vector<double> heldOutKernelUs;
  };
  struct Errors {
    v1::Accuracy before;
    /// Its count is 0 if nothing could be held out.
    v1::Accuracy after;
  };

  v1::Profile profile;
  /// One for each observation.
  std::vector<Prediction> predictions;
  std::vector<Errors> errors;
};

/// Fits the coefficients of the measured devices of `start`. The fewer observations a device has,
/// the less they move. A coefficient that barely affects the observations is scaled with related
/// ones, and marked as an estimate. If XNNPACK's kernels predict the host better than its own
/// starting coefficients do, its fit starts from those. A device's `correction` stays as it is.
///
/// If a device has times of both ops and models, the former may all be off by one factor. The
/// coefficients then follow the models.
Calibration calibrate(const v1::Profile &start, llvm::ArrayRef<Observation> observations,
                      const v1::Provenance &provenance);

} // namespace tac
