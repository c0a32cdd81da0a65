#pragma once

#include "cost_models/device_model.h"
#include "hardware/support_rules.h"

namespace tac {

/// A device of a profile, ready to be asked about ops.
struct Target {
  explicit Target(const v1::Device &device)
      : device(device), rules(device.support()), model(device) {}

  const v1::Device &device;
  SupportRules rules;
  DeviceModel model;
  /// Ops priced as if they passed the rules, to learn what their refusal costs.
  llvm::DenseSet<mlir::Operation *> waived;
};

} // namespace tac
