#include "cost_models/arithmetic_count.h"

#include "cost_models/work.h"

using namespace mlir;

namespace tac {
namespace {

double flops(const OpView &op) { return workOf(op).flops; }

double onePerOutput(const OpView &op) { return op.output().elements(); }

double flopsAndBias(const OpView &op) {
  return flops(op) + (op.input(op.info->biasOperands.front()).absent ? 0 : onePerOutput(op));
}

/// The converter counts an exponential as 64 operations.
double exponentials(const OpView &op) { return 64 * onePerOutput(op); }

struct ConverterCountRow {
  OpKind kind;
  double (*rule)(const OpView &);
};

#define GET_converterCountRows_IMPL
#include <dialect/op_tables.inc>

constexpr OpTable<ConverterCountRow> countRules(converterCountRows);

} // namespace

std::optional<double> arithmeticCount(const OpView &op) {
  const auto rule = countRules[op.info->kind].rule;
  return rule ? std::optional(rule(op)) : std::nullopt;
}

bool hasStaticShapes(const OpView &op) {
  return llvm::all_of(op.tensors(), [](const TensorFacts *tensor) {
    auto type = dyn_cast<ShapedType>(tensor->value.getType());
    return !type || type.hasStaticShape();
  });
}

} // namespace tac
