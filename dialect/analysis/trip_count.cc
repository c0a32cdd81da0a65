#include "dialect/analysis/trip_count.h"

#include "dialect/foreign/op_attributes.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "dialect/value_inference.h"

#include <llvm/Support/MathExtras.h>

using namespace mlir;

namespace tac {
namespace {

/// A counter is an op or two from its loop's arguments. The limit bounds the work on other values.
constexpr int deepestExpression = 8;
/// The trip count of a condition that always holds.
constexpr int64_t forever = INT64_MAX;

/// An integer whose value on trip t is `start + step * t`.
struct Counter {
  int64_t start = 0;
  int64_t step = 0;
};

/// The first trip on which `counter` is not above zero.
int64_t tripsWhilePositive(Counter counter) {
  if (counter.start <= 0)
    return 0;
  return counter.step < 0 ? llvm::divideCeilSigned(counter.start, -counter.step) : forever;
}

/// The first trip on which the comparison fails, given its right operand minus its left.
std::optional<int64_t> tripsWhile(OpKind comparison, Counter gap) {
  if (comparison == OpKind::Greater || comparison == OpKind::GreaterEqual ||
      (comparison == OpKind::NotEqual && gap.start < 0))
    gap = {-gap.start, -gap.step};
  if (comparison == OpKind::Less || comparison == OpKind::Greater)
    return tripsWhilePositive(gap);
  if (comparison == OpKind::LessEqual || comparison == OpKind::GreaterEqual)
    return tripsWhilePositive({gap.start + 1, gap.step});
  if (comparison == OpKind::NotEqual && gap.step != 0 && gap.start % gap.step == 0)
    return tripsWhilePositive(gap);
  return std::nullopt;
}

/// Of a constant. VHLO holds its value as text, such as `tensor_v1<dense<3> : tensor<i32>>`.
Shape integersOf(const TensorFacts &constant) {
  Operation *op = constant.value.getDefiningOp();
  auto opaque = op && isLiteral(op) ? op->getAttrOfType<OpaqueAttr>("value") : nullptr;
  StringRef rest = opaque ? opaque.getAttrData() : "";
  if (int64_t value = 0; rest.consume_front("tensor_v1<dense<") &&
                         !rest.consumeInteger(10, value) && constant.elements() == 1)
    return {bounded(value)};
  return valuesOf(constant);
}

/// The block that computes a loop's condition or its body, in a region or in a function. Null
/// unless it takes one argument for each of the loop's operands.
Block *blockOf(Operation *loop, bool isCondition, const CallGraph &calls) {
  Region *region = loop->getNumRegions() == 2 ? &loop->getRegion(isCondition ? 0 : 1) : nullptr;
  func::CallOp call = region && region->hasOneBlock() ? forwardingCall(region->front()) : nullptr;
  for (auto [role, callee] : calls.calleesOf(call ? call.getOperation() : loop))
    if (call || role == (isCondition ? "cond" : "body"))
      region = &callee.getBody();
  const bool fits = region && region->hasOneBlock() && !region->front().empty() &&
                    region->getNumArguments() == loop->getNumOperands();
  return fits ? &region->front() : nullptr;
}

class LoopAnalysis {
public:
  LoopAnalysis(Operation *loop, Block &conditionBlock, Block &body, const ModelFacts &facts)
      : loop(loop), conditionBlock(conditionBlock), body(body), facts(facts) {}

  /// The first trip on which `condition` is false.
  std::optional<int64_t> tripsOf(Value condition, int depth = 0) const {
    Operation *op = sourceOf(condition).getDefiningOp();
    if (!op || op->getNumOperands() != 2 || depth > deepestExpression)
      return std::nullopt;
    const OpKind kind = kindOf(op);
    if (kind == OpKind::LogicalAnd) {
      const auto left = tripsOf(op->getOperand(0), depth + 1);
      const auto right = tripsOf(op->getOperand(1), depth + 1);
      return left && right ? std::min(left, right) : std::nullopt;
    }
    const auto counterFor = [&](unsigned argument) { return carried(argument); };
    const auto left = evaluate(op->getOperand(0), conditionBlock, counterFor);
    const auto right = evaluate(op->getOperand(1), conditionBlock, counterFor);
    if (!left || !right)
      return std::nullopt;
    return tripsWhile(kind, {right->start - left->start, right->step - left->step});
  }

private:
  using Arguments = function_ref<std::optional<Counter>(unsigned)>;

  /// The one `tfl` op that `op` is or amounts to; else `OpKind::Unknown`.
  OpKind kindOf(Operation *op) const {
    const OpView view = facts.view(op);
    if (!view.decomposition)
      return view.word("fused_activation_function").starts_with("RELU") ? OpKind::Unknown
                                                                        : view.info->kind;
    const bool isOneOp = view.decomposition->kind == Decomposition::Kind::Equivalent &&
                         view.decomposition->parts.size() == 1;
    return isOneOp ? view.decomposition->parts.front().info->kind : OpKind::Unknown;
  }

  /// Looks through identities, and through the graphs and islands that wrap TensorFlow's ops.
  Value sourceOf(Value value) const {
    constexpr int mostWrappers = 32;
    for (int step = 0; step < mostWrappers && isa<OpResult>(value); ++step) {
      Operation *op = value.getDefiningOp();
      const Decomposition *decomposition = facts.decompositionOf(op);
      const bool isIdentity =
          facts.isMarker(op) || (decomposition && decomposition->parts.empty() &&
                                 decomposition->kind == Decomposition::Kind::Equivalent);
      if (isScope(op) && !op->getRegion(0).front().empty())
        op = &op->getRegion(0).front().back();
      else if (!isIdentity)
        break;
      const unsigned index = cast<OpResult>(value).getResultNumber();
      if (index >= op->getNumOperands())
        break;
      value = op->getOperand(index);
    }
    return value;
  }

  std::optional<Counter> constantOf(Value value) const {
    const TensorFacts &tensor = facts.tensor(sourceOf(value));
    const Shape values = tensor.constant ? integersOf(tensor) : Shape();
    // Narrow integers wrap around, or stand for quantized numbers.
    if (values.size() != 1 || !tensor.element.isInteger() || tensor.element.bits < 32 ||
        (values[0] < 0 && tensor.element.kind == ElementType::Kind::Unsigned))
      return std::nullopt;
    return Counter{values[0]};
  }

  /// `arguments` gives the values of the arguments of `block`.
  std::optional<Counter> evaluate(Value value, Block &block, Arguments arguments,
                                  int depth = 0) const {
    value = sourceOf(value);
    if (auto argument = dyn_cast<BlockArgument>(value))
      return argument.getOwner() == &block ? arguments(argument.getArgNumber()) : std::nullopt;
    if (const std::optional<Counter> constant = constantOf(value))
      return constant;
    Operation *op = value.getDefiningOp();
    const OpKind kind = kindOf(op);
    if ((kind != OpKind::Add && kind != OpKind::Sub) || op->getNumOperands() != 2 ||
        depth > deepestExpression)
      return std::nullopt;
    const auto left = evaluate(op->getOperand(0), block, arguments, depth + 1);
    const auto right =
        left ? evaluate(op->getOperand(1), block, arguments, depth + 1) : std::nullopt;
    if (!right)
      return std::nullopt;
    const int64_t sign = kind == OpKind::Add ? 1 : -1;
    return Counter{left->start + (sign * right->start), left->step + (sign * right->step)};
  }

  /// The value that the loop carries at this position, if it is a counter or a constant.
  std::optional<Counter> carried(unsigned position) const {
    // With the argument itself taken as the trip's number, a counter yields that plus its step.
    const auto arguments = [&](unsigned other) -> std::optional<Counter> {
      if (other == position)
        return Counter{.step = 1};
      const bool isUnchanged = sourceOf(body.back().getOperand(other)) == body.getArgument(other);
      return isUnchanged ? constantOf(loop->getOperand(other)) : std::nullopt;
    };
    const auto first = constantOf(loop->getOperand(position));
    const auto next =
        first ? evaluate(body.back().getOperand(position), body, arguments) : std::nullopt;
    if (!next || next->step != 1)
      return std::nullopt;
    return Counter{first->start, next->start};
  }

  Operation *loop;
  Block &conditionBlock;
  Block &body;
  const ModelFacts &facts;
};

/// ONNX's Scan runs once for each slice, and its Loop has a limit, which is taken to be reached.
std::optional<int64_t> statedTrips(const OpView &loop) {
  if (loop.is(OpKind::OnnxLoop)) {
    const Shape limit = valuesOf(loop.input(0));
    return limit.size() == 1 ? std::optional(limit[0]) : std::nullopt;
  }
  const Shape axes = foreign::listAttribute(loop.op, "scan_input_axes");
  const size_t first = loop.inputs.size() - static_cast<size_t>(loop.integer("num_scan_inputs", 0));
  return loop.input(first).dimension(foreign::elementOr(axes, 0, 0));
}

} // namespace

std::optional<int64_t> constantTripCount(Operation *loop, const ModelFacts &facts) {
  // Constants are clamped to 32 bits, and exporters write the largest integer for "no limit".
  constexpr int64_t mostTrips = 1 << 24;
  if (onnx::isOnnxOp(loop)) {
    const std::optional<int64_t> trips = statedTrips(facts.view(loop));
    return trips && *trips >= 0 && *trips <= mostTrips ? trips : std::nullopt;
  }
  Block *condition = blockOf(loop, /*isCondition=*/true, facts.calls());
  Block *body = blockOf(loop, /*isCondition=*/false, facts.calls());
  if (!condition || !body || condition->back().getNumOperands() == 0 ||
      body->back().getNumOperands() != loop->getNumOperands())
    return std::nullopt;
  const std::optional<int64_t> trips =
      LoopAnalysis(loop, *condition, *body, facts).tripsOf(condition->back().getOperand(0));
  return trips && *trips <= mostTrips ? trips : std::nullopt;
}

} // namespace tac
