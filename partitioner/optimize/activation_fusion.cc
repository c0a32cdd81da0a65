// Turns the ops of an activation into one op, or into part of the op before it.

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/optimize/evaluation.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/optimize/value_range.h"
#include "partitioner/rewrites/builders.h"

#include <mlir/IR/IRMapping.h>
#include <mlir/IR/TypeUtilities.h>

#include <numbers>

using namespace mlir;

namespace tac::optimizer {
namespace {

struct NamedClamp {
  Interval limits;
  OpKind op;
  llvm::StringLiteral activation;
  /// `OpKind::Unknown` if TensorFlow has none.
  OpKind tensorFlowOp;
};

constexpr std::array<NamedClamp, 3> namedClamps = {
    {{{0, HUGE_VAL}, OpKind::Relu, "RELU", OpKind::TfRelu},
     {{0, 6}, OpKind::Relu6, "RELU6", OpKind::TfRelu6},
     {{-1, 1}, OpKind::ReluN1To1, "RELU_N1_TO_1", OpKind::Unknown}}};

const NamedClamp *clampTo(Interval limits) {
  const auto *found = llvm::find_if(namedClamps, [&](const NamedClamp &clamp) {
    return clamp.limits.low == limits.low && clamp.limits.high == limits.high;
  });
  return found == namedClamps.end() ? nullptr : found;
}

Interval limitsOf(OpKind activation) {
  const auto *found = std::ranges::find(namedClamps, activation, &NamedClamp::op);
  return found == namedClamps.end() ? Interval() : found->limits;
}

struct Clamp {
  Value input;
  Interval limits;
};

std::optional<Clamp> clampOf(Operation *op, const Edit &edit) {
  const OpKind kind = op && isFloat32(op->getResult(0)) ? arithmeticOf(op) : OpKind::Unknown;
  if (clampTo(limitsOf(kind)))
    return Clamp{op->getOperand(0), limitsOf(kind)};
  if (kind != OpKind::Maximum && kind != OpKind::Minimum)
    return std::nullopt;
  const unsigned data = edit.isConstant(op->getOperand(0)) ? 1 : 0;
  const Value input = op->getOperand(data);
  const std::optional<double> limit = edit.isConstant(op->getOperand(1 - data))
                                          ? constantScalar(op->getOperand(1 - data))
                                          : std::nullopt;
  if (!limit || input.getType() != op->getResult(0).getType())
    return std::nullopt;
  return Clamp{input,
               kind == OpKind::Maximum ? Interval{*limit, HUGE_VAL} : Interval{-HUGE_VAL, *limit}};
}

/// Nothing unless the two overlap.
std::optional<Interval> intersection(Interval a, Interval b) {
  const Interval both{std::max(a.low, b.low), std::min(a.high, b.high)};
  return both.low < both.high ? std::optional(both) : std::nullopt;
}

bool mergeClamps(Operation *op, const Clamp &clamp, Edit &edit) {
  const NamedClamp *named = clampTo(clamp.limits);
  const Type type = op->getResult(0).getType();
  Replacement &make = edit.make();
  if (isTfl(op) || isTensorFlow(op)) {
    if (!named)
      return false;
    const OpKind kind = isTfl(op) ? named->op : named->tensorFlowOp;
    return kind != OpKind::Unknown && edit.replace(make.op(kind, clamp.input, type));
  }
  const StringRef dialect = op->getName().getDialectNamespace();
  const auto limit = [&](double value) {
    return make.constant(Array::filled({}, value), getElementTypeOrSelf(type));
  };
  return dialect != "chlo" &&
         edit.replace(make.op(dialect.str() + ".clamp",
                              {limit(clamp.limits.low), clamp.input, limit(clamp.limits.high)},
                              type));
}

/// TensorFlow has one op for a layer with its bias and its activation.
bool fuseIntoTensorFlowLayer(Operation *op, Operation *biasAdd, Edit &edit) {
  Operation *layer = isOp(biasAdd, OpKind::TfBiasAdd) && biasAdd->getNumOperands() == 2
                         ? edit.soleProducer(biasAdd->getOperand(0))
                         : nullptr;
  const bool isConvolution = layer && isOp(layer, OpKind::TfConv2D);
  if (!layer || !(isConvolution || isOp(layer, OpKind::TfMatMul)) || layer->getNumOperands() != 2 ||
      !(isOp(op, OpKind::TfRelu) || isOp(op, OpKind::TfRelu6)) ||
      stringOf(layer->getAttr("data_format")) == "NCHW" ||
      stringOf(biasAdd->getAttr("data_format")) == "NCHW")
    return false;
  Builder builder(op);
  NamedAttrList attributes(layer->getAttrDictionary());
  attributes.erase("grad_a");
  attributes.erase("grad_b");
  attributes.set("fused_ops",
                 builder.getStrArrayAttr({"BiasAdd", infoOf(op).name.split('.').second}));
  if (isConvolution) {
    attributes.set("num_args", builder.getI64IntegerAttr(1));
    attributes.set("operandSegmentSizes", builder.getDenseI32ArrayAttr({1, 1, 1, 0}));
  }
  return edit.replace(
      edit.make().op(isConvolution ? OpKind::TfFusedConv2D : OpKind::TfFusedMatMul,
                     {layer->getOperand(0), layer->getOperand(1), biasAdd->getOperand(1)},
                     op->getResult(0).getType(), attributes.getAttrs()));
}

/// Element-wise ops that compute a function of one tensor, with constants that are one number each.
class Formula {
public:
  /// Finds the ops before `root`, and the tensors that several of them read.
  Formula(Operation *root, const Edit &edit) : root(root), edit(edit) {
    constexpr size_t mostOps = 12;
    ops.insert(root);
    llvm::SmallDenseSet<Value> read;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (size_t index = 0; index < ops.size(); ++index)
      for (const Value operand : ops[index]->getOperands()) {
        if (edit.isConstant(operand))
          continue;
        if (!read.insert(operand).second)
          variables.insert(operand);
        Operation *next = edit.producer(operand);
        if (next && ops.size() < mostOps && isFloat32(operand) &&
            arithmeticOf(next) != OpKind::Unknown)
          ops.insert(next);
      }
  }

  /// The tensor of which the root is this function, to rounding. Null if there is none.
  Value variableOf(double (*function)(double)) {
    for (const Value variable : variables)
      if (variable.getType() == root->getResult(0).getType() && agrees(variable, function))
        return variable;
    return nullptr;
  }

private:
  /// Frameworks order and group these ops in many ways, so the values are compared, not the form.
  bool agrees(Value variable, double (*function)(double)) {
    constexpr double tolerance = 2e-6;
    const auto agreesAt = [&](double x) {
      llvm::SmallDenseMap<Value, double> known = {{variable, x}};
      return std::abs(valueOf(root->getResult(0), known) - function(x)) <= tolerance * std::abs(x);
    };
    return llvm::all_of(std::array{1.0, -1e30, -1e9, -1e3, 1e3, 1e9, 1e30}, agreesAt) &&
           llvm::all_of(llvm::seq(-100, 101), [&](int step) { return agreesAt(step / 8.0); });
  }

  /// NaN if it depends on another tensor.
  double valueOf(Value value, llvm::SmallDenseMap<Value, double> &known) {
    if (const auto found = known.find(value); found != known.end())
      return found->second;
    if (edit.isConstant(value)) {
      const auto [entry, isNew] = constants.try_emplace(value);
      if (isNew)
        entry->second = constantScalar(value).value_or(NAN);
      return entry->second;
    }
    Operation *op = value.getDefiningOp();
    if (!ops.contains(op))
      return NAN;
    const auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return valueOf(operand, known); });
    const bool isUnknown = llvm::any_of(operands, [](double number) { return std::isnan(number); });
    return known[value] = isUnknown ? NAN : evaluate(op, operands);
  }

  Operation *root;
  const Edit &edit;
  llvm::SmallSetVector<Operation *, 16> ops;
  llvm::SmallSetVector<Value, 4> variables;
  llvm::SmallDenseMap<Value, double> constants;
};

struct Builtin {
  double (*function)(double);
  OpKind kind;
  /// For GELU: PyTorch's name for the approximation. Else empty.
  StringRef approximation;
};

/// A private function that computes `root` from `variable`.
func::FuncOp outline(Operation *root, Value variable, StringRef name, ModuleOp module) {
  const Type type = variable.getType();
  auto function =
      func::FuncOp::create(root->getLoc(), name, FunctionType::get(root->getContext(), type, type));
  function.setPrivate();
  OpBuilder builder = OpBuilder::atBlockEnd(function.addEntryBlock());
  IRMapping copies;
  copies.map(variable, function.getArgument(0));
  const auto copy = [&](const auto &self, Value value) -> void {
    if (copies.contains(value))
      return;
    for (const Value operand : value.getDefiningOp()->getOperands())
      self(self, operand);
    builder.clone(*value.getDefiningOp(), copies);
  };
  copy(copy, root->getResult(0));
  func::ReturnOp::create(builder, root->getLoc(), copies.lookup(root->getResult(0)));
  SymbolTable(module).insert(function);
  return function;
}

bool fuseBuiltin(Operation *op, ArrayRef<Builtin> builtins, Edit &edit) {
  const OpKind last = isFloat32(op->getResult(0)) ? arithmeticOf(op) : OpKind::Unknown;
  const StringRef dialect = op->getName().getDialectNamespace();
  if ((last != OpKind::Mul && last != OpKind::Div) || dialect == "chlo")
    return false;
  Formula formula(op, edit);
  for (const auto &[function, kind, approximation] : builtins) {
    const Value variable = formula.variableOf(function);
    if (!variable)
      continue;
    Replacement &make = edit.make();
    SmallVector<NamedAttribute> attributes;
    if (isTfl(op) || isTensorFlow(op)) {
      if (!approximation.empty())
        attributes.push_back(make.flag("approximate", approximation == "tanh"));
      return edit.replace(make.op(kind, variable, variable.getType(), attributes));
    }
    // HLO has no such ops. LiteRT's converter turns these composites into them.
    if (!approximation.empty())
      attributes.emplace_back(
          "composite_attributes",
          DictionaryAttr::get(op->getContext(), make.string("approximate", approximation)));
    attributes.push_back(make.string("name", compositeNameOf(kind)));
    attributes.emplace_back(
        "decomposition",
        SymbolRefAttr::get(outline(op, variable, infoOf(kind).type(), edit.workspace.module)));
    edit.skipGuard();
    return edit.replace(
        make.op(dialect.str() + ".composite", variable, variable.getType(), attributes));
  }
  return false;
}

double exactGelu(double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }

double tanhGelu(double x) {
  return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + (0.044715 * x * x * x)))) / 2;
}

double hardSwish(double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }

} // namespace

bool fuseActivation(Operation *op, Edit &edit) {
  using enum generated::OpKind;
  const std::optional<Clamp> clamp = clampOf(op, edit);
  Operation *before = clamp ? edit.soleProducer(clamp->input) : nullptr;
  if (!before)
    return false;
  if (const std::optional<Clamp> first = clampOf(before, edit)) {
    const std::optional<Interval> limits = intersection(first->limits, clamp->limits);
    return limits && mergeClamps(op, {first->input, *limits}, edit);
  }
  if (isTensorFlow(op))
    return fuseIntoTensorFlowLayer(op, before, edit);
  const std::optional<OpKind> fused = activationOpFor(activationOf(before));
  if (!fused || !isTfl(op) ||
      !llvm::is_contained(
          {Add, AveragePool2D, Conv2D, DepthwiseConv2D, Div, FullyConnected, MaxPool2D, Mul, Sub},
          infoOf(before).kind) ||
      before->getNumResults() != 1)
    return false;
  const std::optional<Interval> limits = intersection(limitsOf(*fused), clamp->limits);
  const NamedClamp *named = limits ? clampTo(*limits) : nullptr;
  Replacement &make = edit.at(before);
  return named && edit.replace(make.recreate(before->getOperands(), op->getResultTypes(),
                                             make.string(activationAttribute, named->activation)));
}

bool fuseGelu(Operation *op, Edit &edit) {
  return fuseBuiltin(op, {{exactGelu, OpKind::Gelu, "none"}, {tanhGelu, OpKind::Gelu, "tanh"}},
                     edit);
}

bool fuseHardSwish(Operation *op, Edit &edit) {
  return fuseBuiltin(op, {{hardSwish, OpKind::HardSwish, ""}}, edit);
}

} // namespace tac::optimizer
