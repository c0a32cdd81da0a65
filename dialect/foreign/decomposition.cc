#include "dialect/foreign/decomposition.h"

#include "dialect/foreign/decomposer.h"
#include "dialect/op_semantics.h"

namespace tac::foreign {
namespace {

#define GET_decompositionRows_IMPL
#include <dialect/op_tables.inc>

constexpr OpTable<DecompositionRow> declarations(decompositionRows);

} // namespace

const DecompositionRow *declarationOf(mlir::Operation *op) {
  return hasDecomposition(op) ? declarations.find(infoOf(op).kind) : nullptr;
}

Decomposition decompose(const OpView &op, const ModuleContext &context) {
  const DecompositionRow &declared = declarations[op.info->kind];
  Decomposer decomposer(declared, op, context);
  declared.rule(decomposer);
  return std::move(decomposer.result);
}

} // namespace tac::foreign
