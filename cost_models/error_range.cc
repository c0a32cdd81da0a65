#include "cost_models/error_range.h"

#include "cost_models/device_model.h"
#include "support/text.h"

namespace tac {
namespace {

/// A fit to convolutional networks alone predicted transformers 2 to 4 times too fast.
constexpr double unseenWorkFactor = 3;
constexpr double estimateFactor = 2;

llvm::StringRef nameOf(v1::Precision precision) {
  switch (precision) {
  case v1::PRECISION_INT8:
    return "8-bit";
  case v1::PRECISION_INT16:
    return "16-bit";
  case v1::PRECISION_HYBRID:
    return "hybrid";
  default:
    return "float";
  }
}

} // namespace

void WorkKind::add(const Work &work) {
  hasVolumes |= work.kernel == v1::KERNEL_CLASS_CONVOLUTION_3D;
  // Attention stays in float when only the weights are quantized, so it does not tell the recipe.
  if (work.kernel == v1::KERNEL_CLASS_ATTENTION)
    hasAttention = true;
  else
    flops[generalPrecisionOf(work.precision)] += work.flops;
}

std::string WorkKind::subject() const {
  const auto precision = static_cast<v1::Precision>(llvm::max_element(flops) - flops.begin());
  return text("whole {0} {1}{2}", nameOf(precision), hasVolumes ? "3-D " : "",
              hasAttention ? "transformers" : "models");
}

RangeFactors RangeFactors::of(const v1::Profile &profile, llvm::StringRef device,
                              llvm::StringRef subject) {
  for (const v1::Accuracy &accuracy : profile.accuracy()) {
    if (!sameName(accuracy.device(), device) || accuracy.subject() != subject)
      continue;
    const double factor =
        accuracy.has_range_factor() ? accuracy.range_factor() : 1 + accuracy.p90_error();
    return {factor, std::max(factor, estimateFactor)};
  }
  return {unseenWorkFactor, unseenWorkFactor, true};
}

} // namespace tac
