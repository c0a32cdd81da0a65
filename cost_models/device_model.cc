#include "cost_models/device_model.h"

#include "cost_models/arithmetic_count.h"
#include "cost_models/tiling.h"
#include "support/text.h"

#include <numeric>

namespace tac {
namespace {

constexpr double million = 1e6;

/// The later parts of an equivalent each work on the result of the one before. Those of an
/// attention are kernels of their own.
bool joinsEarlierPart(const Decomposition &decomposition, size_t index) {
  const OpView &part = decomposition.parts[index];
  return decomposition.kind == Decomposition::Kind::Body
             ? fusedOperand(part) != nullptr
             : index > 0 && !part.is(OpKind::BatchMatmul) && !part.is(OpKind::Softmax);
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

void setFeatures(const Work &work, KernelRun &run) {
  const auto set = [&](v1::Correction::Feature feature, double value) {
    run.features[feature] = static_cast<float>(std::min(value, 1e30));
  };
  const double outputs = std::max(1.0, work.written.elements);
  const auto channelsOut = static_cast<double>(work.channelsOut);
  set(v1::Correction::FEATURE_KERNEL, run.kernel);
  set(v1::Correction::FEATURE_MFLOP, run.amounts.megaflops);
  set(v1::Correction::FEATURE_MB_READ, run.amounts.megabytesRead);
  set(v1::Correction::FEATURE_MB_WRITTEN, run.amounts.megabytesWritten);
  set(v1::Correction::FEATURE_MB_WEIGHTS, run.amounts.megabytesOfWeights);
  set(v1::Correction::FEATURE_CHANNELS_IN, static_cast<double>(work.channelsIn));
  set(v1::Correction::FEATURE_CHANNELS_OUT, channelsOut);
  set(v1::Correction::FEATURE_PIXELS, outputs / std::max(1.0, channelsOut));
  set(v1::Correction::FEATURE_FLOPS_PER_OUTPUT, work.flops / outputs);
}

double factorOf(const v1::Correction &correction, const KernelRun &run) {
  if (!llvm::is_contained(correction.kernels(), run.kernel))
    return 1;
  double factor = 1;
  for (const v1::Correction::Tree &tree : correction.trees()) {
    int node = 0;
    while (node < tree.features_size())
      node = (2 * node) + (run.features[tree.features(node)] <= tree.thresholds(node) ? 1 : 2);
    factor *= tree.factors(node - tree.features_size());
  }
  constexpr double most = 10;
  return std::clamp(factor, 1 / most, most);
}

} // namespace

double padding(int64_t size, uint32_t alignment) {
  if (size <= 0 || alignment <= 1)
    return 1;
  return static_cast<double>(llvm::alignTo(size, alignment)) / static_cast<double>(size);
}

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

double DeviceModel::bytesOf(const Traffic &traffic) const {
  if (device.has_tiling())
    return storedBytesOf(traffic, device.tiling());
  return device.float_bytes() > 0 ? traffic.elements * device.float_bytes() : traffic.bytes;
}

double DeviceModel::bytesOfWeights(const Traffic &weights, const Work &work) const {
  const bool isKept = device.keeps_integer_weights() && isHybrid(work.precision) &&
                      (generalClassOf(work.kernel) == v1::KERNEL_CLASS_MATMUL ||
                       work.kernel == v1::KERNEL_CLASS_LOOKUP);
  return isKept ? weights.bytes : bytesOf(weights);
}

KernelAmounts DeviceModel::amountsOf(const Work &work) const {
  if (device.has_tiling())
    return tiledAmountsOf(work, device);
  double outputShare = padding(work.channelsOut, device.channel_alignment());
  if (generalClassOf(work.kernel) == v1::KERNEL_CLASS_CONVOLUTION)
    outputShare =
        std::max(outputShare, device.parallel_outputs() / std::max(1.0, work.written.elements));
  const double flops =
      work.flops * padding(work.channelsIn, device.channel_alignment()) * outputShare;
  return {1, flops / million, bytesOf(work.read) / million, bytesOf(work.written) / million,
          bytesOfWeights(work.weights, work) / million};
}

KernelRun DeviceModel::kernelFor(const Work &work) const {
  KernelRun run{work.kernel, device.float_bytes() > 0 ? v1::PRECISION_FLOAT : work.precision,
                amountsOf(work)};
  if (device.has_winograd() && work.winogradTiles >= std::max(1U, device.winograd().min_tiles()) &&
      std::cmp_greater_equal(std::min(work.channelsIn, work.channelsOut),
                             device.winograd().min_channels()))
    run.kernel = v1::KERNEL_CLASS_WINOGRAD;
  setFeatures(work, run);
  run.correction = factorOf(device.correction(), run);
  return run;
}

OpCost DeviceModel::costOf(const KernelRun &run) const {
  const v1::KernelCost &rates = coefficientsOf(run.kernel, run.precision);
  const KernelAmounts &amounts = run.amounts;
  return {.us = run.correction * ((rates.fixed_us() * amounts.launches) +
                                  (rates.us_per_mflop() * amounts.megaflops) +
                                  (rates.us_per_mb_read() * amounts.megabytesRead) +
                                  (rates.us_per_mb_written() * amounts.megabytesWritten) +
                                  (rates.us_per_mb_weights() * amounts.megabytesOfWeights)),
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
  run.correction = 1;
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

absl::Status setThreads(v1::Profile &profile, uint32_t threads) {
  v1::Device &host = *profile.mutable_devices(0);
  if (threads == 0)
    return invalid("the number of threads must be at least 1");
  if (!host.has_threads())
    return invalid("the profile {0} does not say how {1} scales over threads; give it `threads`",
                   quote(profile.name()), host.name());
  const v1::Threads &scaling = host.threads();
  const auto timeOn = [&](uint32_t count) {
    const double working = scaling.has_cores() ? std::min(count, scaling.cores()) : count;
    return scaling.serial_share() + ((1 - scaling.serial_share()) / working);
  };
  const double factor = timeOn(threads) / timeOn(scaling.count());
  for (v1::KernelCost &cost : *host.mutable_kernels()) {
    cost.set_fixed_us(cost.fixed_us() * factor);
    cost.set_us_per_mflop(cost.us_per_mflop() * factor);
    cost.set_us_per_mb_read(cost.us_per_mb_read() * factor);
    cost.set_us_per_mb_written(cost.us_per_mb_written() * factor);
    cost.set_us_per_mb_weights(cost.us_per_mb_weights() * factor);
    // Kernels differ in how they scale, and the profile has only their average.
    if (factor != 1)
      cost.mutable_provenance()->set_estimate(true);
  }
  host.mutable_threads()->set_count(threads);
  return absl::OkStatus();
}

} // namespace tac
