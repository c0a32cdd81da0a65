// Rewrites that run the same op at another rank, between reshapes.

#include "dialect/attributes.h"
#include "partitioner/rewrites/builders.h"
#include "partitioner/rewrites/patterns.h"

#include <cmath>

using namespace mlir;

namespace tac::patterns {
namespace {

bool isLowRank(Operation *op) { return isAllStatic(op) && rankOf(op->getResult(0)) < commonRank; }
bool isHighRank(Operation *op) { return isAllStatic(op) && rankOf(op->getResult(0)) > commonRank; }

/// Runs the op again with a result of `shape`, and gives that its old shape back.
Results atShape(Operation *op, ValueRange operands, ArrayRef<int64_t> shape, Replacement &make,
                ArrayRef<NamedAttribute> changes = {}) {
  if (std::ssize(shape) != commonRank)
    return {};
  const Value result = op->getResult(0);
  return {
      make.reshape(make.recreate(operands, withShape(result, shape), changes), shapeOf(result))};
}

/// The part of one axis that a slice takes.
struct Window {
  int64_t extent;
  int64_t begin;
  int64_t size;
};

std::optional<SmallVector<Window>> windowsOf(Operation *slice) {
  const std::optional<Shape> begin = literalIntegers(slice->getOperand(1));
  const ArrayRef<int64_t> extents = shapeOf(slice->getOperand(0));
  const ArrayRef<int64_t> sizes = shapeOf(slice->getResult(0));
  if (!begin || !literalIntegers(slice->getOperand(2)) || begin->size() != extents.size() ||
      sizes.size() != extents.size())
    return std::nullopt;
  SmallVector<Window> windows;
  for (const auto [extent, start, size] : llvm::zip(extents, *begin, sizes)) {
    if (start < 0 || start + size > extent)
      return std::nullopt;
    windows.push_back({extent, start, size});
  }
  return windows;
}

Results sliceAt(Operation *op, ArrayRef<Window> windows, Replacement &make) {
  const auto column = [&](int64_t Window::*field, int64_t filler) {
    return padded(llvm::map_to_vector(windows, std::mem_fn(field)), filler);
  };
  const Shape sizes = column(&Window::size, 1);
  return atShape(op,
                 {make.reshape(op->getOperand(0), column(&Window::extent, 1)),
                  make.integers(column(&Window::begin, 0)), make.integers(sizes)},
                 sizes, make);
}

/// `view` gives the shape in rank 4 of an operand or of the result, and `axis` is the axis there.
Results concatenateAt(Operation *op, int64_t axis, function_ref<Shape(ArrayRef<int64_t>)> view,
                      Replacement &make) {
  const Value result = op->getResult(0);
  SmallVector<Value> inputs;
  for (const Value input : op->getOperands()) {
    if (rankOf(input) != rankOf(result))
      return {};
    inputs.push_back(make.reshape(input, view(shapeOf(input))));
  }
  return atShape(op, inputs, view(shapeOf(result)), make, make.integer("axis", axis));
}

std::optional<int64_t> concatenationAxis(Operation *op) {
  return normalAxis(integerOf(op->getAttr("axis")).value_or(0), rankOf(op->getResult(0)));
}

} // namespace

Shape flattenedShape(ArrayRef<int64_t> shape) {
  return {shape.front(), ShapedType::getNumElements(shape.drop_front().drop_back(2)),
          shape[shape.size() - 2], shape.back()};
}

Results sliceToRank4(Operation *op, Replacement &make) {
  const auto windows = isLowRank(op) ? windowsOf(op) : std::nullopt;
  return windows ? sliceAt(op, *windows, make) : Results();
}

Results concatenationToRank4(Operation *op, Replacement &make) {
  const std::optional<int64_t> axis = concatenationAxis(op);
  if (!axis || !isLowRank(op))
    return {};
  return concatenateAt(
      op, *axis + commonRank - rankOf(op->getResult(0)),
      [](ArrayRef<int64_t> shape) { return padded(shape); }, make);
}

Results padToRank4(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const std::optional<Shape> paddings = literalIntegers(op->getOperand(1));
  if (!paddings || !isLowRank(op) || std::ssize(*paddings) != 2 * rankOf(input))
    return {};
  SmallVector<Value> operands(op->getOperands());
  operands[0] = make.reshape(input, padded(shapeOf(input)));
  operands[1] = make.integers(padded(*paddings, 0, 2 * commonRank), {commonRank, 2});
  return atShape(op, operands, padded(shapeOf(op->getResult(0))), make);
}

Results equalizeRanks(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  if (op->getNumOperands() != 2 || rankOf(op->getOperand(0)) == rankOf(op->getOperand(1)) ||
      rankOf(result) > commonRank)
    return {};
  const auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return make.reshape(operand, padded(shapeOf(operand), 1, rankOf(result)));
  });
  return {make.recreate(operands, result.getType())};
}

Results reduceElementwiseRank(Operation *op, Replacement &make) {
  const ArrayRef<int64_t> shape = shapeOf(op->getResult(0));
  if (!isHighRank(op))
    return {};
  // A scalar broadcasts to any rank, and needs no reshape.
  const auto shaped =
      llvm::filter_to_vector(op->getOperands(), [](Value operand) { return rankOf(operand) > 0; });
  const auto views = [&](ArrayRef<Shape> shapes) {
    const Shape *next = shapes.begin();
    return llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return rankOf(operand) == 0 ? operand : make.reshape(operand, padded(*next++));
    });
  };
  if (llvm::all_of(shaped, [&](Value operand) { return shapeOf(operand) == shape; }))
    return atShape(op, views(SmallVector<Shape>(shaped.size(), flattenedShape(shape))),
                   flattenedShape(shape), make);

  // Neighbouring axes merge where the same operands are broadcast along both.
  SmallVector<Shape> merged(shaped.size());
  Shape result;
  SmallVector<bool> previous;
  for (const auto [axis, size] : llvm::enumerate(shape)) {
    const auto sizes = llvm::map_to_vector(shaped, [&](Value operand) {
      return padded(shapeOf(operand), 1, std::ssize(shape))[axis];
    });
    if (size == 1)
      continue;
    const SmallVector<bool> isBroadcast(llvm::map_range(sizes, [](int64_t s) { return s == 1; }));
    if (std::exchange(previous, isBroadcast) != isBroadcast) {
      result.push_back(1);
      for (Shape &own : merged)
        own.push_back(1);
    }
    result.back() *= size;
    for (auto [own, ownSize] : llvm::zip(merged, sizes))
      own.back() *= ownSize;
  }
  return atShape(op, views(merged), padded(result), make);
}

Results reduceSoftmaxRank(Operation *op, Replacement &make) {
  if (!isHighRank(op))
    return {};
  const Shape shape = flattenedShape(shapeOf(op->getResult(0)));
  return atShape(op, make.reshape(op->getOperand(0), shape), shape, make);
}

Results reduceTransposeRank(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const ArrayRef<int64_t> shape = shapeOf(input);
  const std::optional<Shape> given = literalPermutation(op->getOperand(1), rankOf(input));
  if (!given || !isHighRank(op))
    return {};
  Shape order = *given;

  // Axes of size 1 are dropped, and axes that stay neighbours are merged into one.
  llvm::erase_if(order, [&](int64_t axis) { return shape[axis] == 1; });
  struct Run {
    int64_t first;
    int64_t last;
    int64_t size;
  };
  SmallVector<Run> runs;
  for (const int64_t axis : order) {
    if (runs.empty() || axis < runs.back().last ||
        ShapedType::getNumElements(shape.slice(runs.back().last + 1, axis - runs.back().last - 1)) >
            1)
      runs.push_back({axis, axis, 1});
    runs.back().last = axis;
    runs.back().size *= shape[axis];
  }
  const int64_t added = commonRank - std::ssize(runs);
  if (added < 0)
    return {};
  Shape permutation = llvm::to_vector<commonRank>(llvm::seq(added));
  Shape from(commonRank, 1);
  Shape to(added, 1);
  for (const Run &run : runs) {
    permutation.push_back(added +
                          llvm::count_if(runs, [&](const Run &r) { return r.first < run.first; }));
    to.push_back(from[permutation.back()] = run.size);
  }
  return atShape(op, {make.reshape(input, from), make.integers(permutation)}, to, make);
}

Results splitTranspose(Operation *op, Replacement &make) {
  Value value = op->getOperand(0);
  const ArrayRef<int64_t> shape = shapeOf(value);
  const std::optional<Shape> wanted = literalPermutation(op->getOperand(1), rankOf(value));
  if (!wanted || !isHighRank(op))
    return {};
  // Each step takes the axes that come next in the result, and moves them over those in their way.
  Shape order = llvm::to_vector<commonRank>(llvm::seq(rankOf(value)));
  const auto sizeOf = [&](const int64_t *first, const int64_t *last) {
    return ShapedType::getNumElements(permuted(shape, ArrayRef(first, last)));
  };
  while (order != *wanted) {
    const auto [place, next] = llvm::mismatch(order, *wanted);
    int64_t *first = llvm::find(order, *next);
    int64_t *last = std::mismatch(first, order.end(), next, wanted->end()).first;
    const Shape view = {sizeOf(order.begin(), place), sizeOf(place, first), sizeOf(first, last),
                        sizeOf(last, order.end())};
    if (view[1] > 1 && view[2] > 1)
      value = build::transpose(make, make.reshape(value, view), {0, 2, 1, 3});
    std::rotate(place, first, last);
  }
  return {make.reshape(value, shapeOf(op->getResult(0)))};
}

Results reduceSliceRank(Operation *op, Replacement &make) {
  const auto windows = isHighRank(op) ? windowsOf(op) : std::nullopt;
  if (!windows)
    return {};
  // An axis merges into the one before if it is taken whole, or that one is a single position.
  SmallVector<Window> merged;
  for (const Window &next : *windows)
    if (merged.empty() || (next.size != next.extent && merged.back().size != 1))
      merged.push_back(next);
    else
      merged.back() = {merged.back().extent * next.extent,
                       (merged.back().begin * next.extent) + next.begin,
                       merged.back().size * next.size};
  return sliceAt(op, merged, make);
}

Results reduceConcatenationRank(Operation *op, Replacement &make) {
  const std::optional<int64_t> axis = concatenationAxis(op);
  if (!axis || !isHighRank(op))
    return {};
  const auto view = [&](ArrayRef<int64_t> shape) {
    return Shape{1, ShapedType::getNumElements(shape.take_front(*axis)), shape[*axis],
                 ShapedType::getNumElements(shape.drop_front(*axis + 1))};
  };
  return concatenateAt(op, 2, view, make);
}

Results reduceReshapeRank(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value result = op->getResult(0);
  if (!isAllStatic(op) || std::max(rankOf(input), rankOf(result)) <= commonRank)
    return {};
  return {make.reshapeOp(input, shapeOf(result))};
}

Results elementwiseToRank4(Operation *op, Replacement &make) {
  if (!isLowRank(op) || !broadcastsLikeNumpy(op))
    return {};
  const auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return isConstantScalar(operand) ? operand : make.reshape(operand, padded(shapeOf(operand)));
  });
  return atShape(op, operands, padded(shapeOf(op->getResult(0))), make);
}

Results mergeBatchAxis(Operation *op, Replacement &make) {
  const ArrayRef<int64_t> shape = shapeOf(op->getResult(0));
  if (!isAllStatic(op) || !broadcastsLikeNumpy(op) || shape.size() != commonRank || shape[0] == 1)
    return {};
  // Two axes merge if each operand has both or neither. A constant can be made to have both.
  const auto widened = [&](Value operand, int64_t axis) {
    Shape own = padded(shapeOf(operand));
    if (own[axis] * own[axis + 1] > 1)
      llvm::copy(shape.slice(axis, 2), own.begin() + axis);
    return own;
  };
  const auto growth = [&](int64_t axis) {
    double added = 0;
    for (const Value operand : op->getOperands())
      if (const int64_t more =
              ShapedType::getNumElements(widened(operand, axis)) - elementCount(operand))
        added += isStoredConstant(operand) ? static_cast<double>(more) : HUGE_VAL;
    return added;
  };
  const int64_t axis = std::ranges::min({0, 1, 2}, {}, growth);
  if (std::isinf(growth(axis)))
    return {};
  const auto merged = [&](ArrayRef<int64_t> sizes) {
    Shape own(sizes);
    own[axis + 1] *= own[axis];
    own.erase(own.begin() + axis);
    return padded(own);
  };
  const auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    const Shape own = widened(operand, axis);
    if (isConstantScalar(operand))
      return operand;
    return make.reshape(isStoredConstant(operand) ? build::tile(make, operand, own) : operand,
                        merged(own));
  });
  return atShape(op, operands, merged(shape), make);
}

} // namespace tac::patterns
