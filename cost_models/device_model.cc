#include "cost_models/device_model.h"

#include "cost_models/arithmetic_count.h"

#include <numeric>

namespace tac {
namespace {

constexpr double million = 1e6;

double dot(const Terms &a, const Terms &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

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

Terms figuresOf(const v1::KernelCost &cost) {
  return {cost.fixed_us(), cost.us_per_mflop(), cost.us_per_mb_read(), cost.us_per_mb_written(),
          cost.us_per_mb_weights()};
}

Terms figuresOf(const v1::Handover &handover) {
  return {handover.launch_us(), handover.upload().fixed_us(), handover.upload().us_per_mb(),
          handover.download().fixed_us(), handover.download().us_per_mb()};
}

void setFigures(v1::KernelCost &cost, const Terms &figures) {
  cost.set_fixed_us(figures[0]);
  cost.set_us_per_mflop(figures[1]);
  cost.set_us_per_mb_read(figures[2]);
  cost.set_us_per_mb_written(figures[3]);
  cost.set_us_per_mb_weights(figures[4]);
}

void setFigures(v1::Handover &handover, const Terms &figures) {
  handover.set_launch_us(figures[0]);
  handover.mutable_upload()->set_fixed_us(figures[1]);
  handover.mutable_upload()->set_us_per_mb(figures[2]);
  handover.mutable_download()->set_fixed_us(figures[3]);
  handover.mutable_download()->set_us_per_mb(figures[4]);
}

Terms uploadAmounts(double bytes) { return {0, 1, bytes / million, 0, 0}; }

Terms downloadAmounts(double bytes) { return {0, 0, 0, 1, bytes / million}; }

DeviceModel::DeviceModel(const v1::Device &device)
    : device(device), handover(figuresOf(device.handover())) {
  for (const v1::OpCost &cost : device.op_costs())
    for (const std::string &type : cost.op())
      opCosts[type] = &cost;
  decltype(costs) stated{};
  for (const v1::KernelCost &cost : device.kernels()) {
    stated[cost.kernel()][cost.precision()] = &cost;
    fuses |= cost.kernel() == v1::KERNEL_CLASS_FUSED;
  }
  for (const auto [kernel, row] : llvm::enumerate(costs)) {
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

KernelUse DeviceModel::useFor(const Work &work, bool mayFuse) const {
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
  KernelUse use{
      work.kernel,
      isFloat ? v1::PRECISION_FLOAT : work.precision,
      {1, flops / million, megabytes(work.read), megabytes(work.written), megabytes(work.weights)}};
  if (device.has_winograd() && work.winogradTiles >= std::max(1U, device.winograd().min_tiles()) &&
      std::cmp_greater_equal(std::min(work.channelsIn, work.channelsOut),
                             device.winograd().min_channels()))
    use.kernel = v1::KERNEL_CLASS_WINOGRAD;
  if (mayFuse && fuses) {
    // The producer's result stays in registers, and only the final one is written.
    use.kernel = v1::KERNEL_CLASS_FUSED;
    use.amounts[2] = std::max(0.0, use.amounts[2] - std::exchange(use.amounts[3], 0));
  }
  return use;
}

llvm::SmallVector<KernelUse, 1> DeviceModel::usesFor(const OpView &op, bool mayFuse) const {
  if (!op.decomposition)
    return {useFor(workOf(op), mayFuse)};
  llvm::SmallVector<KernelUse, 1> uses;
  for (const auto [index, part] : llvm::enumerate(op.decomposition->parts))
    llvm::append_range(uses, usesFor(part, mayFuse || joinsEarlierPart(*op.decomposition, index)));
  return uses;
}

double DeviceModel::priceOf(const KernelUse &use) const {
  return dot(figuresOf(costOf(use.kernel, use.precision)), use.amounts);
}

OpPrice DeviceModel::priceOf(const OpView &op, const Work &work) const {
  if (const v1::OpCost *cost = opCosts.lookup(op.type)) {
    const double us = statedUs(*cost, op, work);
    return {us, us, cost->provenance().estimate(), cost->provenance().estimate()};
  }
  if (op.decomposition) {
    OpPrice total{0, 0};
    const bool isBody = op.decomposition->kind == Decomposition::Kind::Body;
    for (const auto [index, part] : llvm::enumerate(op.decomposition->parts)) {
      const OpPrice own = priceOf(part, workOf(part));
      const bool joins = joinsEarlierPart(*op.decomposition, index);
      total.aloneUs += joins ? own.fusedUs : own.aloneUs;
      total.fusedUs += joins || !isBody ? own.fusedUs : own.aloneUs;
      total.isAloneEstimate |= joins ? own.isFusedEstimate : own.isAloneEstimate;
      total.isFusedEstimate |= joins || !isBody ? own.isFusedEstimate : own.isAloneEstimate;
    }
    return total;
  }
  const KernelUse alone = useFor(work, false);
  const KernelUse fused = std::ranges::min({alone, useFor(work, true)}, {},
                                           [&](const KernelUse &use) { return priceOf(use); });
  const auto isEstimate = [&](const KernelUse &use) {
    return costOf(use.kernel, use.precision).provenance().estimate();
  };
  return {priceOf(alone), priceOf(fused), isEstimate(alone), isEstimate(fused)};
}

double DeviceModel::computeUs(const Work &work) const { return priceOf(useFor(work, false)); }

double DeviceModel::fusedUs(const Work &work) const {
  return std::min(computeUs(work), priceOf(useFor(work, true)));
}

double DeviceModel::uploadUs(const TensorFacts &tensor) const {
  return dot(handover, uploadAmounts(tensor.bytes()));
}

double DeviceModel::downloadUs(const TensorFacts &tensor) const {
  return dot(handover, downloadAmounts(tensor.bytes()));
}

} // namespace tac
