#include "partitioner/explain/overflow.h"

#include "dialect/attributes.h"
#include "dialect/constant_data.h"
#include "dialect/op_semantics.h"
#include "partitioner/explain/followers.h"
#include "partitioner/optimize/large_sums.h"
#include "support/text.h"

#include <mlir/IR/TypeUtilities.h>

#include <cmath>

using namespace mlir;

namespace tac {
namespace {

using optimizer::largestHalf;

/// How stored numbers become real ones. Element i uses entry (i / stride) % size of each list.
struct Scaling {
  SmallVector<double, 1> scales = {1};
  SmallVector<int64_t, 1> zeroPoints = {0};
  size_t stride = 1;
};

std::optional<Scaling> scalingOf(const TensorFacts &tensor) {
  const Type element = getElementTypeOrSelf(tensor.value.getType());
  if (tensor.element.isFloat())
    return Scaling();
  if (auto uniform = dyn_cast<quant::UniformQuantizedType>(element))
    return Scaling{{uniform.getScale()}, {uniform.getZeroPoint()}};
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(element);
  if (!perAxis || perAxis.getScales().empty())
    return std::nullopt;
  Scaling scaling{llvm::to_vector<1>(perAxis.getScales()),
                  llvm::to_vector<1>(perAxis.getZeroPoints())};
  for (int64_t axis = perAxis.getQuantizedDimension() + 1; axis < tensor.rank(); ++axis)
    scaling.stride = std::max<size_t>(1, scaling.stride * tensor.shape[axis]);
  return scaling;
}

struct BrainFloat {
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
  uint16_t bits;
};

template <typename Stored>
double largestOf(StringRef bytes, const Scaling &scaling) {
  const size_t stored = bytes.size() / sizeof(Stored);
  const size_t channels = scaling.scales.size();
  // A splat stores one number, which every channel's scale applies to.
  const size_t count = stored == 1 ? channels : stored;
  const size_t stride = stored == 1 ? 1 : scaling.stride;
  double largest = 0;
  for (size_t index = 0; index < count; ++index) {
    Stored number;
    std::memcpy(&number, bytes.data() + (stored == 1 ? 0 : index * sizeof(Stored)), sizeof(Stored));
    const size_t channel = channels == 1 ? 0 : index / stride % channels;
    const double real = std::abs(scaling.scales[channel] *
                                 (static_cast<double>(number) - scaling.zeroPoints[channel]));
    largest = std::isfinite(real) ? std::max(largest, real) : largest;
  }
  return largest;
}

/// 0 for a literal that has no real values, or cannot be out of range.
double largestMagnitude(Operation *literal, const TensorFacts &tensor) {
  const std::optional<Scaling> scaling = scalingOf(tensor);
  const Attribute sparse = literal->getAttr("compressed_data");
  const Attribute value = sparse ? sparse : literal->getAttr("value");
  if (!scaling || !value ||
      (!tensor.element.isFloat() &&
       std::ldexp(*llvm::max_element(scaling->scales), tensor.element.bits) <= largestHalf))
    return 0;
  using Reader = double (*)(StringRef, const Scaling &);
  const Reader reader = llvm::StringSwitch<Reader>(tensor.element.name)
                            .Case("f32", largestOf<float>)
                            .Case("f64", largestOf<double>)
                            .Case("bf16", largestOf<BrainFloat>)
                            .Case("i8", largestOf<int8_t>)
                            .Case("u8", largestOf<uint8_t>)
                            .Case("i16", largestOf<int16_t>)
                            .Case("i32", largestOf<int32_t>)
                            .Case("i64", largestOf<int64_t>)
                            .Default(nullptr);
  if (!reader)
    return 0;
  llvm::BumpPtrAllocator arena;
  const absl::StatusOr<ConstantBytes> payload = bytesOfConstant(value, arena);
  return payload.ok() ? reader(payload->pattern, *scaling) : 0;
}

class OverflowFinder {
public:
  explicit OverflowFinder(const ModelPlan &modelPlan) : modelPlan(modelPlan) {}

  void check(const OpAddress &address, int device, bool isPlaced) {
    const OpView view =
        modelPlan.problem.facts().view(modelPlan.problem.regions()[address.graph].ops[address.op]);
    if (!modelPlan.problem.targets()[device].computesInHalf(view))
      return;
    const auto add = [&]() -> v1::Explanation::Overflow & {
      v1::Explanation::Overflow &overflow = found.emplace_back();
      overflow.mutable_op()->set_graph(address.graph);
      overflow.mutable_op()->set_index(address.op);
      overflow.set_device(modelPlan.problem.targets()[device].device.name());
      overflow.set_placed(isPlaced);
      return overflow;
    };
    if (const auto sum = optimizer::largeSumOf(view.op)) {
      v1::Explanation::Overflow &overflow = add();
      overflow.set_tensor(printable(tensorName(view.output().value)));
      overflow.set_magnitude(sum->magnitude);
      overflow.set_description(optimizer::describeLargeSum(view.op, *sum, overflow.device()));
    }
    DenseSet<Operation *> seen;
    forEachFollower(view, seen, [&](Operation *op) {
      if (!isLiteral(op) || op->getNumResults() != 1 || magnitudeOf(op) <= largestHalf)
        return;
      v1::Explanation::Overflow &overflow = add();
      const StringRef name = tensorName(op->getResult(0));
      overflow.set_tensor(printable(name));
      overflow.set_magnitude(magnitudeOf(op));
      overflow.set_description(text(
          "op {0} ({1}) of graph {2} reads {3} that reaches {4:E2}, and fp16 ends at {5:F0}: it "
          "{6} overflow {7} the {8}",
          address.op, printable(view.type), quote(modelPlan.problem.regions()[address.graph].name),
          name.empty() ? "a constant" : "a constant, " + quote(name) + ",", overflow.magnitude(),
          largestHalf, isPlaced ? "can" : "could", isPlaced ? "on" : "if it moved to",
          overflow.device()));
    });
  }

  std::vector<v1::Explanation::Overflow> found;

private:
  double magnitudeOf(Operation *literal) {
    const auto [entry, isNew] = magnitudes.try_emplace(literal);
    if (isNew)
      entry->second =
          largestMagnitude(literal, modelPlan.problem.facts().tensor(literal->getResult(0)));
    return entry->second;
  }

  const ModelPlan &modelPlan;
  DenseMap<Operation *, double> magnitudes;
};

} // namespace

std::vector<v1::Explanation::Overflow> findOverflows(const ModelPlan &modelPlan,
                                                     const Assignments &assignments) {
  OverflowFinder finder(modelPlan);
  for (int device = 0; device < modelPlan.problem.unconstrained().deviceCount(); ++device) {
    if (!modelPlan.problem.targets()[device].usesHalf())
      continue;
    for (const auto [graph, unconstrained] :
         llvm::enumerate(modelPlan.problem.unconstrained().graphs))
      for (const auto [index, op, assignment] :
           llvm::enumerate(unconstrained.ops, assignments[graph]))
        if (op.runsOn(device))
          finder.check({graph, index}, device, assignment.device == device);
  }
  std::ranges::stable_partition(finder.found, &v1::Explanation::Overflow::placed);
  return std::move(finder.found);
}

} // namespace tac
