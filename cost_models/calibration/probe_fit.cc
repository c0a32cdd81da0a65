#include "cost_models/calibration/probe_fit.h"

#include "support/text.h"

namespace tac {
namespace {

Work workOf(const probe::Task &task, v1::KernelClass kernel) {
  const auto [first, second, result] = task.elementCounts();
  Work work{.kernel = kernel, .flops = task.flops()};
  work.read.elements = static_cast<double>(first);
  (task.kernel == probe::Kernel::Add ? work.read : work.weights).elements +=
      static_cast<double>(second);
  work.written.elements = static_cast<double>(result);
  return work;
}

v1::KernelClass classOf(const probe::Task &task) {
  if (task.kernel == probe::Kernel::Matmul)
    return task.sizes[0] == 1 ? v1::KERNEL_CLASS_MATMUL : v1::KERNEL_CLASS_POINTWISE;
  return task.kernel == probe::Kernel::Add ? v1::KERNEL_CLASS_ELEMENTWISE
                                           : v1::KERNEL_CLASS_DEPTHWISE;
}

} // namespace

Calibration calibrateToProbe(v1::Profile start, int device, const probe::Report &report) {
  start.mutable_devices(device)->clear_op_costs();
  start.mutable_devices(device)->clear_correction();
  start.mutable_devices(device)->set_float_bytes(report.usedHalf ? 2 : 4);
  const DeviceModel model(start.devices(device));
  std::vector<Observation> observations;
  const auto observe = [&](const char *subject, double us) -> Observation & {
    // A clock can read 0 for a very short time.
    constexpr double shortestUs = 0.01;
    return observations.emplace_back(Observation{.device = device,
                                                 .measuredUs = std::max(us, shortestUs),
                                                 .family = std::to_string(observations.size()),
                                                 .subject = subject});
  };
  for (const auto &[task, us] : report.kernels)
    observe("probe kernels", us)
        .addKernel(device, model.costOf(workOf(task, classOf(task))).kernels.front());
  for (const probe::Report::Transfer &transfer : report.transfers) {
    const auto bytes = static_cast<double>(transfer.bytes);
    observe("transfers", transfer.uploadUs).addTransfers(device, TransferAmounts::upload(bytes));
    observe("transfers", transfer.downloadUs)
        .addTransfers(device, TransferAmounts::download(bytes));
  }
  observe("transfers", report.launchUs).addTransfers(device, {.launches = 1});

  v1::Provenance provenance;
  provenance.set_source("tacctl probe on " + printable(report.deviceName));
  Calibration result = calibrate(start, observations, provenance);
  // The launch is measured directly, so it needs no fit.
  result.profile.mutable_devices(device)->mutable_handover()->set_launch_us(
      std::round(report.launchUs * 100) / 100);
  return result;
}

} // namespace tac
