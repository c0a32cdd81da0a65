#include "cost_models/device_model.h"

#include "cost_models/arithmetic_count.h"

#include <numeric>

namespace tac {
namespace {

constexpr double million = 1e6;

double padding(int64_t channels, uint32_t alignment) {
  if (channels <= 0 || alignment <= 1)
    return 1;
  return static_cast<double>(llvm::alignTo(channels, alignment)) / static_cast<double>(channels);
}

/// The later parts of an equivalent are element-wise, each on the result of the one before.
bool joinsEarlierPart(const Decomposition &decomposition, size_t index) {
  return decomposition.kind == Decomposition::Kind::Body
             ? fusedOperand(decomposition.parts[index]) != nullptr
             : index > 0;
}

double unitsOf(const OpView &op, const Work &work, v1::OpCost::Unit unit) {
  switch (unit) {
  case v1::OpCost::UNIT_ARITHMETIC_OP:
    return arithmeticCount(op).value_or(work.flops);
  case v1::OpCost::UNIT_INPUT_ELEMENT:
    return std::accumulate(op.inputs.begin(), op.inputs.end(), 0.0,
                           [](double sum, auto *input) { return sum + input->elements(); });
  case v1::OpCost::UNIT_OUTPUT_ELEMENT:
    return work.written.elements;
  default:
    return 1;
  }
}

double statedUs(const v1::OpCost &cost, const OpView &op, const Work &work) {
  if (cost.has_dynamic_us() && !hasStaticShapes(op))
    return cost.dynamic_us();
  const bool isScaled =
      cost.has_int8_factor() && generalPrecisionOf(work.precision) == v1::PRECISION_INT8;
  return unitsOf(op, work, cost.unit()) * cost.us_per_unit() * (isScaled ? cost.int8_factor() : 1);
}

} // namespace

DeviceModel::DeviceModel(const v1::Device &device) : device(device) {
  for (const v1::OpCost &cost : device.op_costs())
    for (const std::string &type : cost.op())
      statedCosts[type] = &cost;
  decltype(coefficients) stated{};
  for (const v1::KernelCost &cost : device.kernels()) {
    stated[cost.kernel()][cost.precision()] = &cost;
    fuses |= cost.kernel() == v1::KERNEL_CLASS_FUSED;
  }
  for (const auto [kernel, row] : llvm::enumerate(coefficients)) {
    const size_t general = generalClassOf(static_cast<v1::KernelClass>(kernel));
    for (const auto [precision, cost] : llvm::enumerate(row))
      for (const size_t key : {size_t{0}, general, kernel})
        for (const v1::KernelCost *candidate :
             {stated[key][0],
              stated[key][generalPrecisionOf(static_cast<v1::Precision>(precision))],
              stated[key][precision]})
          cost = candidate ? candidate : cost;
  }
}

KernelRun DeviceModel::kernelFor(const Work &work) const {
  const bool isFloat = device.float_bytes() > 0;
  const auto megabytes = [&](const Traffic &traffic) {
    return (isFloat ? traffic.elements * device.float_bytes() : traffic.bytes) / million;
  };
  double outputShare = padding(work.channelsOut, device.channel_alignment());
  if (generalClassOf(work.kernel) == v1::KERNEL_CLASS_CONVOLUTION)
    outputShare =
        std::max(outputShare, device.parallel_outputs() / std::max(1.0, work.written.elements));
  const double flops =
      work.flops * padding(work.channelsIn, device.channel_alignment()) * outputShare;
  KernelRun run{
      work.kernel,
      isFloat ? v1::PRECISION_FLOAT : work.precision,
      {1, flops / million, megabytes(work.read), megabytes(work.written), megabytes(work.weights)}};
  if (device.has_winograd() && work.winogradTiles >= std::max(1U, device.winograd().min_tiles()) &&
      std::cmp_greater_equal(std::min(work.channelsIn, work.channelsOut),
                             device.winograd().min_channels()))
    run.kernel = v1::KERNEL_CLASS_WINOGRAD;
  return run;
}

OpCost DeviceModel::costOf(const KernelRun &run) const {
  const v1::KernelCost &rates = coefficientsOf(run.kernel, run.precision);
  const KernelAmounts &amounts = run.amounts;
  return {.us = (rates.fixed_us() * amounts.launches) + (rates.us_per_mflop() * amounts.megaflops) +
                (rates.us_per_mb_read() * amounts.megabytesRead) +
                (rates.us_per_mb_written() * amounts.megabytesWritten) +
                (rates.us_per_mb_weights() * amounts.megabytesOfWeights),
          .isEstimate = rates.provenance().estimate(),
          .kernels = {run}};
}

OpCost DeviceModel::costOf(const Work &work, Fusion fusion) const {
  KernelRun run = kernelFor(work);
  OpCost alone = costOf(run);
  if (fusion == Fusion::Alone || !fuses)
    return alone;
  // The producer's result stays in registers, and only the final one is written.
  KernelAmounts &amounts = run.amounts;
  run.kernel = v1::KERNEL_CLASS_FUSED;
  amounts.megabytesRead = std::max(0.0, amounts.megabytesRead - amounts.megabytesWritten);
  amounts.megabytesWritten = 0;
  OpCost fused = costOf(run);
  return fused.us < alone.us ? std::move(fused) : std::move(alone);
}

OpCost DeviceModel::costOf(const OpView &op, const Work &work, Fusion fusion) const {
  if (const v1::OpCost *stated = statedCosts.lookup(op.type))
    return {.us = statedUs(*stated, op, work), .isEstimate = stated->provenance().estimate()};
  if (!op.decomposition)
    return costOf(work, fusion);
  OpCost total;
  // The ops of a composite's body fuse only with each other.
  const Fusion outer = op.decomposition->kind == Decomposition::Kind::Body ? Fusion::Alone : fusion;
  for (const auto [index, part] : llvm::enumerate(op.decomposition->parts))
    total += costOf(part, workOf(part),
                    joinsEarlierPart(*op.decomposition, index) ? Fusion::WithProducer : outer);
  return total;
}

double DeviceModel::transferUs(const TransferAmounts &amounts) const {
  const v1::Handover &rates = device.handover();
  return (rates.launch_us() * amounts.launches) + (rates.upload().fixed_us() * amounts.uploads) +
         (rates.upload().us_per_mb() * amounts.megabytesUp) +
         (rates.download().fixed_us() * amounts.downloads) +
         (rates.download().us_per_mb() * amounts.megabytesDown);
}

} // namespace tac
