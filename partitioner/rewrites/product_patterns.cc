// Rewrites of fully connected ops and matrix products.

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/builders.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::patterns {
namespace {

/// The shape of a fully connected op as a product of two matrices.
struct Product {
  int64_t rows;
  int64_t depth;
  int64_t units;
};

std::optional<Product> productOf(Operation *op) {
  const Value input = op->getOperand(0);
  const Value weights = op->getOperand(1);
  const StringRef format = stringOf(op->getAttr("weights_format"));
  if (op->getNumResults() != 1 || !isStatic(input) || !isStatic(weights) ||
      !isStatic(op->getResult(0)) || rankOf(weights) != 2 ||
      !(format.empty() || format == "DEFAULT"))
    return std::nullopt;
  const int64_t depth = shapeOf(weights)[1];
  return Product{ShapedType::getNumElements(shapeOf(input)) / depth, depth, shapeOf(weights)[0]};
}

bool isStaticMatmul(Operation *op) {
  const auto isMatrix = [](Value value) { return rankOf(value) >= 2; };
  return isAllStatic(op) && llvm::all_of(op->getOperands(), isMatrix) && isMatrix(op->getResult(0));
}

Shape swappingLastTwo(int64_t rank) {
  Shape permutation = llvm::to_vector<commonRank>(llvm::seq(rank));
  std::swap(permutation[rank - 2], permutation[rank - 1]);
  return permutation;
}

} // namespace

Results fullyConnectedToConvolution(Operation *op, Replacement &make) {
  const std::optional<Product> product = productOf(op);
  if (!product || !isAllFloat(op))
    return {};
  const auto [rows, depth, units] = *product;
  const Value result = op->getResult(0);
  const Value input = make.reshape(op->getOperand(0), {1, 1, rows, depth});
  const Value filter = make.reshape(op->getOperand(1), {units, 1, 1, depth});
  const Value convolved =
      build::convolution(make, input, filter, op->getOperand(2), activationOf(op));
  return {make.reshape(convolved, shapeOf(result))};
}

Results fullyConnectedToRank2(Operation *op, Replacement &make) {
  const std::optional<Product> product = productOf(op);
  if (!product || integerAttribute(op, "keep_num_dims") == 0)
    return {};
  const Value result = op->getResult(0);
  const Value matrix =
      make.recreate(op->getOperands(), withShape(result, {product->rows, product->units}),
                    make.flag("keep_num_dims", false));
  return {make.reshape(matrix, shapeOf(result))};
}

Results flattenFullyConnectedInput(Operation *op, Replacement &make) {
  const std::optional<Product> product = productOf(op);
  if (!product || shapeOf(op->getOperand(0)) == ArrayRef({product->rows, product->depth}))
    return {};
  const Value result = op->getResult(0);
  const Value matrix = make.recreate(
      {make.reshape(op->getOperand(0), {product->rows, product->depth}), op->getOperand(1),
       op->getOperand(2)},
      withShape(result, {product->rows, product->units}), make.flag("keep_num_dims", false));
  return {make.reshape(matrix, shapeOf(result))};
}

Results fullyConnectedKeepDims(Operation *op, Replacement &make) {
  const std::optional<Product> product = productOf(op);
  Shape shape(shapeOf(op->getOperand(0)));
  if (!product || integerAttribute(op, "keep_num_dims") != 0 || shape.size() <= 2 ||
      shape.back() != product->depth)
    return {};
  const Value result = op->getResult(0);
  shape.back() = product->units;
  const Value kept =
      make.recreate(op->getOperands(), withShape(result, shape), make.flag("keep_num_dims", true));
  return {make.reshape(kept, shapeOf(result))};
}

Results matmulAdjointsToTransposes(Operation *op, Replacement &make) {
  if (!isStaticMatmul(op))
    return {};
  SmallVector<Value> operands(op->getOperands());
  for (auto [operand, name] : llvm::zip(operands, std::array{"adj_x", "adj_y"}))
    if (integerAttribute(op, name) != 0)
      operand = build::transpose(make, operand, swappingLastTwo(rankOf(operand)));
  if (integerAttribute(op, "adj_x") + integerAttribute(op, "adj_y") == 0)
    return {};
  return {make.recreate(operands, op->getResultTypes(),
                        {make.flag("adj_x", false), make.flag("adj_y", false)})};
}

Results matmulToRank4(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  if (!isStaticMatmul(op) || rankOf(result) > commonRank)
    return {};
  const Shape shape = padded(shapeOf(result));
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands) {
    const ArrayRef<int64_t> matrix = shapeOf(operand).take_back(2);
    const Shape wanted = {shape[0], shape[1], matrix[0], matrix[1]};
    if (!broadcastsTo(shapeOf(operand), wanted))
      return {};
    if (!isStoredConstant(operand))
      operand = build::tile(make, operand, wanted);
  }
  if (llvm::equal(operands, op->getOperands()))
    return {};
  return {make.reshape(make.recreate(operands, withShape(result, shape)), shapeOf(result))};
}

Results matmulConstantToMatrix(Operation *op, Replacement &make) {
  const Value right = op->getOperand(1);
  const Value result = op->getResult(0);
  if (!isStaticMatmul(op) || !isStoredConstant(right) || rankOf(right) == 2 ||
      ShapedType::getNumElements(shapeOf(right).drop_back(2)) != 1)
    return {};
  const Value left = op->getOperand(0);
  const Value product = make.recreate({left, make.reshape(right, shapeOf(right).take_back(2))},
                                      withShape(result, shapeOf(result).take_back(rankOf(left))));
  return {make.reshape(product, shapeOf(result))};
}

Results swapMatmulOperands(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  if (!isStaticMatmul(op) || !isAllFloat(op) || !isStoredConstant(op->getOperand(0)))
    return {};
  const Shape swap = swappingLastTwo(rankOf(result));
  const Value product = make.recreate({op->getOperand(1), op->getOperand(0)},
                                      withShape(result, permuted(shapeOf(result), swap)),
                                      {make.flag("adj_x", integerAttribute(op, "adj_y") == 0),
                                       make.flag("adj_y", integerAttribute(op, "adj_x") == 0)});
  return {build::transpose(make, product, swap)};
}

} // namespace tac::patterns
