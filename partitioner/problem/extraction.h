#pragma once

#include "cost_models/device_model.h"
#include "hardware/support_rules.h"
#include "partitioner/problem/sites.h"
#include "partitioner/search/problem.h"

namespace tac {

/// A device of a profile, ready to be asked about ops.
struct Target {
  explicit Target(const v1::Device &device)
      : device(device), rules(device.support()), model(device) {}

  const v1::Device &device;
  SupportRules rules;
  DeviceModel model;
};

/// Prices a model on `targets`, the host first. Graph i stands for `sites[i]`, and its op j for
/// that site's op j.
search::Problem extractProblem(const ModelFacts &facts, llvm::ArrayRef<Site> sites,
                               llvm::ArrayRef<Target> targets);

} // namespace tac
