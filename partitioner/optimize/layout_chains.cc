// Shortens chains of reshapes and transposes.

#include "dialect/op_semantics.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/rewrites/builders.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::optimizer {
namespace {

/// `size` elements, `stride` apart.
struct Run {
  int64_t size;
  int64_t stride;
};

/// The order in which a tensor holds the elements of another, as nested runs, the outermost first.
/// A reshape leaves it as it is.
using Order = SmallVector<Run>;

Order merged(ArrayRef<Run> runs) {
  Order order;
  for (const Run &run : runs)
    if (!order.empty() && order.back().stride == run.size * run.stride)
      order.back() = {order.back().size * run.size, run.stride};
    else if (run.size > 1)
      order.push_back(run);
  return order;
}

/// Nothing if an axis of `shape` does not consist of whole runs or even parts of them.
std::optional<Order> transposed(Order order, ArrayRef<int64_t> shape,
                                ArrayRef<int64_t> permutation) {
  SmallVector<Order> axes(shape.size());
  for (int64_t axis = std::ssize(shape) - 1; axis >= 0; --axis)
    for (int64_t rest = shape[axis]; rest > 1;) {
      if (order.empty())
        return std::nullopt;
      Run &inner = order.back();
      const int64_t size = std::min(rest, inner.size);
      if (std::max(rest, inner.size) % size != 0)
        return std::nullopt;
      axes[axis].insert(axes[axis].begin(), {size, inner.stride});
      rest /= size;
      inner = {inner.size / size, inner.stride * size};
      if (inner.size == 1)
        order.pop_back();
    }
  for (const int64_t axis : permutation)
    llvm::append_range(order, axes[axis]);
  return merged(order);
}

/// The order of the source's elements within the result.
Order inverse(const Order &order) {
  SmallVector<std::pair<int64_t, Run>> bySource;
  int64_t stride = 1;
  for (const Run &run : llvm::reverse(order))
    bySource.push_back({-run.stride, {run.size, std::exchange(stride, stride * run.size)}});
  llvm::sort(bySource, llvm::less_first());
  return llvm::to_vector(llvm::make_second_range(bySource));
}

/// The transpose of `shape` that gives `order`, if there is one. Axes of size 1 go where `wanted`
/// has them, if it can be had.
std::optional<Shape> permutationFor(const Order &order, ArrayRef<int64_t> shape,
                                    ArrayRef<int64_t> wanted) {
  const auto strideOf = [&](int64_t axis) {
    return ShapedType::getNumElements(shape.drop_front(axis + 1));
  };
  Shape moving;
  for (const Run &run : order) {
    int64_t covered = 1;
    for (const int64_t axis : llvm::seq(std::ssize(shape)))
      if (shape[axis] > 1 && strideOf(axis) >= run.stride &&
          strideOf(axis) < run.stride * run.size) {
        moving.push_back(axis);
        covered *= shape[axis];
      }
    const bool startsThere = !moving.empty() && strideOf(moving.back()) == run.stride;
    if (covered != run.size || !startsThere)
      return std::nullopt;
  }
  const bool follows =
      wanted.size() == shape.size() && llvm::count(wanted, 1) == llvm::count(shape, 1);
  Shape permutation;
  const int64_t *next = moving.begin();
  const int64_t *one = shape.begin();
  for (const int64_t size : follows ? wanted : shape)
    if (size > 1) {
      permutation.push_back(*next++);
    } else {
      one = std::find(one, shape.end(), 1);
      permutation.push_back(one++ - shape.begin());
    }
  return permutation;
}

/// A reshape to `shape`, a transpose, and a reshape to the result.
struct Route {
  Shape shape;
  Shape permutation;
  size_t ops = 0;
};

Route shortestRoute(const Order &order, ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  if (order.size() <= 1)
    return {Shape(to), llvm::to_vector<4>(llvm::seq(std::ssize(to))), from == to ? 0U : 1U};
  const Order back = inverse(order);
  const Shape compact = llvm::map_to_vector<4>(back, std::mem_fn(&Run::size));
  SmallVector<Route> routes;
  if (const std::optional<Shape> permutation = permutationFor(order, from, to))
    routes.push_back({Shape(from), *permutation});
  if (const std::optional<Shape> permutation = permutationFor(back, to, from))
    routes.push_back({permuted(to, *permutation), inversePermutation(*permutation)});
  routes.push_back({compact, *permutationFor(order, compact, {})});
  for (Route &route : routes)
    route.ops = 1 + (ArrayRef(route.shape) == from ? 0 : 1) +
                (ArrayRef<int64_t>(permuted(route.shape, route.permutation)) == to ? 0 : 1);
  return std::ranges::min(routes, {}, [](const Route &route) {
    return std::pair(std::ssize(route.shape) > commonRank, route.ops);
  });
}

bool isLayoutOp(Operation *op) { return op && (isReshape(op) || permutationOf(op)); }

/// `chain` starts with the op that runs last.
std::optional<Order> orderAfter(ArrayRef<Operation *> chain) {
  std::optional<Order> order = merged({{elementCount(chain.front()->getResult(0)), 1}});
  for (Operation *op : llvm::reverse(chain))
    if (const std::optional<Shape> permutation = order ? permutationOf(op) : std::nullopt)
      order = transposed(*order, shapeOf(op->getOperand(0)), *permutation);
  return order;
}

bool keepsElements(Operation *op) {
  const Value input = op->getOperand(0);
  const Value result = op->getResult(0);
  return isAllStatic(op) && elementCount(input) == elementCount(result) &&
         getElementTypeOrSelf(input) == getElementTypeOrSelf(result);
}

} // namespace

bool isReshape(Operation *op) {
  return llvm::is_contained({OpKind::ExpandDims, OpKind::Reshape, OpKind::Squeeze},
                            infoOf(op).kind) &&
         keepsElements(op);
}

std::optional<Shape> permutationOf(Operation *op) {
  if (!isOp(op, OpKind::Transpose) || !keepsElements(op))
    return std::nullopt;
  const ArrayRef<int64_t> shape = shapeOf(op->getOperand(0));
  const std::optional<Shape> permutation = literalPermutation(op->getOperand(1), std::ssize(shape));
  return permutation && llvm::equal(permuted(shape, *permutation), shapeOf(op->getResult(0)))
             ? permutation
             : std::nullopt;
}

bool mergeLayoutOps(Operation *op, Edit &edit) {
  constexpr size_t longestChain = 6;
  if (!isLayoutOp(op))
    return false;
  const ArrayRef<int64_t> to = shapeOf(op->getResult(0));
  SmallVector<Operation *> chain;
  // The ops that go, and the transposes among them. One with other users stays.
  size_t removed = 0;
  size_t transposes = 0;
  bool isShared = false;
  std::optional<Route> best;
  Value source;
  int64_t mostSaved = 0;
  for (Operation *next = op; isLayoutOp(next) && chain.size() < longestChain;
       next = edit.producer(next->getOperand(0))) {
    chain.push_back(next);
    isShared |= next != op && !next->hasOneUse();
    removed += isShared ? 0 : 1;
    transposes += !isShared && isOp(next, OpKind::Transpose) ? 1 : 0;
    const std::optional<Order> order = orderAfter(chain);
    if (!order || isStoredConstant(next->getOperand(0)))
      continue;
    const Route route = shortestRoute(*order, shapeOf(next->getOperand(0)), to);
    const size_t moves = order->size() > 1 ? 1 : 0;
    if (moves > transposes || route.ops > removed ||
        (moves > 0 && std::ssize(route.shape) > commonRank))
      continue;
    // Reading from further up also frees an op that all of its users can pass over.
    const auto saved = static_cast<int64_t>(
        (longestChain * (removed + transposes - route.ops - moves)) + chain.size() - 1);
    if (saved > mostSaved && (removed + transposes > route.ops + moves || route.ops == 1)) {
      mostSaved = saved;
      best = route;
      source = next->getOperand(0);
    }
  }
  if (!best)
    return false;
  Replacement &make = edit.make();
  return edit.replace(make.reshape(
      build::transpose(make, make.reshape(source, best->shape), best->permutation), to));
}

bool absorbReshape(Operation *op, Edit &edit) {
  Operation *producer = isReshape(op) ? edit.soleProducer(op->getOperand(0)) : nullptr;
  if (!producer || !isAllStatic(producer) || producer->getNumResults() != 1)
    return false;
  const Type type = op->getResult(0).getType();
  Shape shape(shapeOf(op->getResult(0)));
  SmallVector<Value> operands(producer->getOperands());
  Replacement &make = edit.at(producer);
  if (isReduction(infoOf(producer).kind) && !isQuantized(operands[0])) {
    const std::optional<Shape> axes = literalAxes(operands[1], rankOf(operands[0]));
    Shape kept(shapeOf(operands[0]));
    for (const int64_t axis : axes.value_or(Shape()))
      kept[axis] = 1;
    return axes && kept == shape &&
           edit.replace(make.recreate(operands, type, make.flag("keep_dims", true)));
  }
  // A dense layer between two reshapes needs at most one of them.
  Operation *before = edit.soleProducer(operands[0]);
  if (!isOp(producer, OpKind::FullyConnected) || !before || !isReshape(before) ||
      shape.size() < 2 || rankOf(operands[1]) != 2 || shape.back() != shapeOf(operands[1]).front())
    return false;
  shape.back() = shapeOf(operands[1]).back();
  operands[0] = make.reshape(before->getOperand(0), shape);
  return edit.replace(make.recreate(operands, type, make.flag("keep_num_dims", shape.size() > 2)));
}

} // namespace tac::optimizer
