#include "cost_models/device_model.h"

namespace tac {
namespace {

constexpr double million = 1e6;

double transferUs(const v1::Handover::Link &link, const TensorFacts &tensor) {
  return link.fixed_us() + (link.us_per_mb() * tensor.bytes() / million);
}

} // namespace

DeviceModel::DeviceModel(const v1::Device &device) : device(device) {
  decltype(costs) stated{};
  for (const v1::KernelCost &cost : device.kernels())
    stated[cost.kernel()][cost.precision()] = &cost;
  for (const auto [kernel, row] : llvm::enumerate(costs))
    for (const auto [precision, cost] : llvm::enumerate(row))
      for (const v1::KernelCost *candidate :
           {stated[0][0], stated[0][precision], stated[kernel][0], stated[kernel][precision]})
        cost = candidate ? candidate : cost;
}

double DeviceModel::computeUs(const Work &work) const {
  const bool isFloat = device.float_bytes() > 0;
  const v1::KernelCost &cost = *costs[work.kernel][isFloat ? v1::PRECISION_FLOAT : work.precision];
  const auto bytes = [&](const Traffic &traffic) {
    return isFloat ? traffic.elements * device.float_bytes() : traffic.bytes;
  };
  return cost.fixed_us() +
         (((cost.us_per_mflop() * work.flops) + (cost.us_per_mb_read() * bytes(work.read)) +
           (cost.us_per_mb_written() * bytes(work.written)) +
           (cost.us_per_mb_weights() * bytes(work.weights))) /
          million);
}

double DeviceModel::uploadUs(const TensorFacts &tensor) const {
  return transferUs(device.handover().upload(), tensor);
}

double DeviceModel::downloadUs(const TensorFacts &tensor) const {
  return transferUs(device.handover().download(), tensor);
}

} // namespace tac
