#pragma once

// The work of an op on a device that has a `v1::Tiling`.

#include "cost_models/device_model.h"

namespace tac {

/// The size of data on the device, without padding.
double storedBytesOf(const Traffic &traffic, const v1::Tiling &tiling);

/// Activations that go through main memory count as weights too.
KernelAmounts tiledAmountsOf(const Work &work, const v1::Device &device);

} // namespace tac
