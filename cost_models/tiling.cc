#include "cost_models/tiling.h"

namespace tac {
namespace {

constexpr double million = 1e6;

double bytesOf(const Traffic::Part &part, const v1::Tiling &tiling) {
  return part.elements *
         (part.isFloat && tiling.float_bytes() > 0 ? tiling.float_bytes() : part.bits / 8.0);
}

struct ActivationBytes {
  double total = 0;
  double spilled = 0;
};

ActivationBytes activationBytesOf(const Traffic &traffic, const v1::Device &device) {
  const v1::Tiling &tiling = device.tiling();
  ActivationBytes result;
  for (const Traffic::Part &part : traffic.parts) {
    const double bytes = bytesOf(part, tiling) * padding(part.channels, device.channel_alignment());
    result.total += bytes;
    if (tiling.has_largest_tensor_bytes() &&
        bytes > static_cast<double>(tiling.largest_tensor_bytes()))
      result.spilled += bytes;
  }
  return result;
}

/// The result is made of the operands' tiles as they are.
bool keepsTiles(const Work &work, uint32_t alignment) {
  const llvm::ArrayRef<Traffic::Part> read = work.read.parts;
  if (read.empty() || work.written.parts.empty())
    return false;
  if (work.kernel == v1::KERNEL_CLASS_RESHAPE)
    return read.front().channels == work.written.parts.front().channels;
  const bool isConcatenation = work.kernel == v1::KERNEL_CLASS_COPY && read.size() > 1 &&
                               work.read.elements == work.written.elements;
  return isConcatenation && llvm::all_of(read, [&](const Traffic::Part &part) {
           return padding(part.channels, alignment) == 1;
         });
}

double paddedFlopsOf(const Work &work, const v1::Device &device) {
  const double flops = work.flops * padding(work.channelsIn, device.channel_alignment()) *
                       padding(work.channelsOut * work.groups, device.channel_alignment());
  const uint32_t side = work.kernel == v1::KERNEL_CLASS_MATMUL ? 1 : device.tiling().side();
  return flops * padding(work.height, side) * padding(work.width, side);
}

} // namespace

double storedBytesOf(const Traffic &traffic, const v1::Tiling &tiling) {
  double bytes = 0;
  for (const Traffic::Part &part : traffic.parts)
    bytes += bytesOf(part, tiling);
  return bytes;
}

KernelAmounts tiledAmountsOf(const Work &work, const v1::Device &device) {
  if (keepsTiles(work, device.channel_alignment()))
    return {};
  const ActivationBytes read = activationBytesOf(work.read, device);
  const ActivationBytes written = activationBytesOf(work.written, device);
  const double weights = storedBytesOf(work.weights, device.tiling());
  const double freeFlops = weights * device.tiling().free_flops_per_weight_byte();
  return {.launches = 1,
          .megaflops = std::max(0.0, paddedFlopsOf(work, device) - freeFlops) / million,
          .megabytesRead = read.total / million,
          .megabytesWritten = written.total / million,
          .megabytesOfWeights = (weights + read.spilled + written.spilled) / million};
}

} // namespace tac
