#include "partitioner/optimize/arithmetic.h"

#include "dialect/foreign/decomposer.h"
#include "partitioner/rewrites/operands.h"

#include <cmath>

using namespace mlir;

namespace tac::optimizer {
namespace {

using Numbers = ArrayRef<double>;

struct Function {
  unsigned arity = 0;
  double (*apply)(Numbers) = nullptr;
};

template <typename Operator>
constexpr Function binary = {2,
                             [](Numbers x) { return static_cast<double>(Operator()(x[0], x[1])); }};

Function functionOf(OpKind kind) {
  static const DenseMap<int, Function> functions = {
      {OpKind::Abs, {1, [](Numbers x) { return std::abs(x[0]); }}},
      {OpKind::Add, binary<std::plus<>>},
      {OpKind::Cast, {1, [](Numbers x) { return x[0]; }}},
      {OpKind::Ceil, {1, [](Numbers x) { return std::ceil(x[0]); }}},
      {OpKind::ChloErfc, {1, [](Numbers x) { return std::erfc(x[0]); }}},
      {OpKind::Cos, {1, [](Numbers x) { return std::cos(x[0]); }}},
      {OpKind::Div, binary<std::divides<>>},
      {OpKind::Equal, binary<std::equal_to<>>},
      {OpKind::Exp, {1, [](Numbers x) { return std::exp(x[0]); }}},
      {OpKind::Floor, {1, [](Numbers x) { return std::floor(x[0]); }}},
      {OpKind::FloorDiv, {2, [](Numbers x) { return std::floor(x[0] / x[1]); }}},
      {OpKind::FloorMod,
       {2,
        [](Numbers x) {
          const double rest = std::fmod(x[0], x[1]);
          return rest != 0 && (rest < 0) != (x[1] < 0) ? rest + x[1] : rest;
        }}},
      {OpKind::Greater, binary<std::greater<>>},
      {OpKind::GreaterEqual, binary<std::greater_equal<>>},
      {OpKind::HloClamp, {3, [](Numbers x) { return std::min(std::max(x[1], x[0]), x[2]); }}},
      {OpKind::HloErf, {1, [](Numbers x) { return std::erf(x[0]); }}},
      {OpKind::Less, binary<std::less<>>},
      {OpKind::LessEqual, binary<std::less_equal<>>},
      {OpKind::Log, {1, [](Numbers x) { return std::log(x[0]); }}},
      {OpKind::LogicalAnd, {2, [](Numbers x) { return x[0] * x[1]; }}},
      {OpKind::LogicalNot, {1, [](Numbers x) { return 1 - x[0]; }}},
      {OpKind::LogicalOr, {2, [](Numbers x) { return std::max(x[0], x[1]); }}},
      {OpKind::Logistic, {1, [](Numbers x) { return 1 / (1 + std::exp(-x[0])); }}},
      {OpKind::Maximum, {2, [](Numbers x) { return std::max(x[0], x[1]); }}},
      {OpKind::Minimum, {2, [](Numbers x) { return std::min(x[0], x[1]); }}},
      {OpKind::Mul, binary<std::multiplies<>>},
      {OpKind::Neg, {1, [](Numbers x) { return -x[0]; }}},
      {OpKind::NotEqual, binary<std::not_equal_to<>>},
      {OpKind::Pow, {2, [](Numbers x) { return std::pow(x[0], x[1]); }}},
      {OpKind::Relu, {1, [](Numbers x) { return std::max(x[0], 0.0); }}},
      {OpKind::Relu0To1, {1, [](Numbers x) { return std::clamp(x[0], 0.0, 1.0); }}},
      {OpKind::Relu6, {1, [](Numbers x) { return std::clamp(x[0], 0.0, 6.0); }}},
      {OpKind::ReluN1To1, {1, [](Numbers x) { return std::clamp(x[0], -1.0, 1.0); }}},
      {OpKind::Rsqrt, {1, [](Numbers x) { return 1 / std::sqrt(x[0]); }}},
      {OpKind::SelectV2, {3, [](Numbers x) { return x[0] != 0 ? x[1] : x[2]; }}},
      {OpKind::Sin, {1, [](Numbers x) { return std::sin(x[0]); }}},
      {OpKind::Sqrt, {1, [](Numbers x) { return std::sqrt(x[0]); }}},
      {OpKind::Square, {1, [](Numbers x) { return x[0] * x[0]; }}},
      {OpKind::SquaredDifference, {2, [](Numbers x) { return (x[0] - x[1]) * (x[0] - x[1]); }}},
      {OpKind::Sub, binary<std::minus<>>},
      {OpKind::Tanh, {1, [](Numbers x) { return std::tanh(x[0]); }}}};
  return functions.lookup(kind);
}

OpKind equivalentOf(Operation *op) {
  const OpKind kind = infoOf(op).kind;
  if (kind == OpKind::Select)
    return isAllStatic(op) && broadcastsLikeNumpy(op) ? OpKind::SelectV2 : OpKind::Unknown;
  if (llvm::is_contained({OpKind::ChloErf, OpKind::TfErf}, kind))
    return OpKind::HloErf;
  if (kind == OpKind::TfErfc)
    return OpKind::ChloErfc;
  const foreign::DecompositionRow *declared = foreign::declarationOf(op);
  const bool isOneOp = declared && declared->rule == foreign::elementwise &&
                       declared->parts.size() == 1 && !declared->isOnlySimilar &&
                       !op->hasAttr("broadcast_dimensions");
  return isOneOp ? declared->parts.front() : kind;
}

} // namespace

OpKind arithmeticOf(Operation *op) {
  const OpKind kind = equivalentOf(op);
  const unsigned arity = functionOf(kind).arity;
  const bool isKnown = arity > 0 && arity == op->getNumOperands() && op->getNumResults() == 1 &&
                       activationOpFor(activationOf(op)) &&
                       llvm::none_of(op->getOperands(), isQuantized) &&
                       !isQuantized(op->getResult(0));
  return isKnown ? kind : OpKind::Unknown;
}

double evaluate(Operation *op, ArrayRef<double> operands) {
  const double value = functionOf(arithmeticOf(op)).apply(operands);
  const Function activation = functionOf(*activationOpFor(activationOf(op)));
  return activation.apply ? activation.apply(value) : value;
}

double evaluate(OpKind kind, ArrayRef<double> operands) { return functionOf(kind).apply(operands); }

std::optional<Array> evaluateElementwise(Operation *op, ArrayRef<Array> operands) {
  Shape shape;
  for (const Array &operand : operands)
    shape = broadcastShape(shape, operand.shape);
  SmallVector<Array, 3> full;
  for (const Array &operand : operands) {
    if (!broadcastsTo(operand.shape, shape) ||
        ShapedType::getNumElements(shape) > Array::mostElements)
      return std::nullopt;
    full.push_back(operand.broadcast(shape));
  }
  const Function function = functionOf(arithmeticOf(op));
  const Function activation = functionOf(*activationOpFor(activationOf(op)));
  const ElementType element = ElementType::of(op->getResult(0).getType());
  Array result = Array::filled(shape, 0);
  std::array<double, 3> numbers{};
  for (auto [index, value] : llvm::enumerate(result.values)) {
    for (auto [number, operand] : llvm::zip(numbers, full))
      number = operand.values[index];
    value = function.apply(numbers);
    value = activation.apply ? activation.apply(value) : value;
    if (element.kind == ElementType::Kind::Bool)
      value = value != 0 ? 1 : 0;
    else
      value = element.isInteger() ? std::trunc(value) : static_cast<float>(value);
  }
  return result;
}

} // namespace tac::optimizer
