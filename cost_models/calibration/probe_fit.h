#pragma once

#include "cost_models/calibration/fit.h"
#include "hardware/probe/probe.h"

namespace tac {

/// Fits the accelerator `device` of `start` to what a probe measured.
Calibration calibrateToProbe(v1::Profile start, int device, const probe::Report &report);

} // namespace tac
