#pragma once

#include "cost_models/device_model.h"
#include "hardware/support_rules.h"

namespace tac {

/// A device of a profile, ready to be asked which ops it takes and what they cost.
struct Target {
  explicit Target(const v1::Device &device)
      : device(device), rules(device.support()), model(device) {}

  /// Whether the device computes any op in fp16.
  bool usesHalf() const;
  /// A GPU computes quantized ops in fp16 too. A tiled NPU keeps them in integers.
  bool computesInHalf(const OpView &op) const;

  const v1::Device &device;
  SupportRules rules;
  DeviceModel model;
  /// Ops that get a cost as if they passed the rules, to learn what their refusal loses.
  llvm::DenseSet<mlir::Operation *> waived;
};

/// The compute cost of `ops` as one partition on `targets[device]`, whose first is the host. An op
/// fuses with its producer only on an accelerator, and only if the producer is among them.
OpCost computeCostOf(llvm::ArrayRef<mlir::Operation *> ops, const ModelFacts &facts,
                     llvm::ArrayRef<Target> targets, int device);

} // namespace tac
