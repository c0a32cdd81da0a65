#include "cost_models/arithmetic_count.h"

#include "cost_models/work.h"

using namespace mlir;

namespace tac {

std::optional<double> arithmeticCount(const OpView &op) {
  const auto isOneOf = [&](std::initializer_list<StringRef> types) {
    return llvm::is_contained(types, op.type);
  };
  const double outputs = op.output().elements();
  if (isOneOf({"conv_2d", "depthwise_conv_2d", "fully_connected"}))
    return workOf(op).flops + (op.input(2).absent ? 0 : outputs);
  if (isOneOf({"add", "add_n", "average_pool_2d", "l2_normalization", "max_pool_2d", "mul", "sub",
               "transpose_conv"}))
    return workOf(op).flops;
  if (op.type == "div")
    return outputs;
  // The converter's figure for an exponential.
  constexpr double transcendental = 64;
  if (isOneOf({"log_softmax", "logistic", "softmax", "tanh"}))
    return transcendental * outputs;
  return std::nullopt;
}

bool hasStaticShapes(const OpView &op) {
  return llvm::all_of(op.tensors(), [](const TensorFacts *tensor) {
    auto type = dyn_cast<ShapedType>(tensor->value.getType());
    return !type || type.hasStaticShape();
  });
}

} // namespace tac
