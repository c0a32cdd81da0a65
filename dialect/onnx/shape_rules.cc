// Ops that make tensors from shapes, or give a tensor's elements another shape.

#include "dialect/onnx/rules.h"

using namespace mlir;

namespace tac::onnx {
namespace {

/// For the two ops that trade channels for blocks of pixels.
void moveBlocks(Node &n, bool toSpace) {
  const Tensor &input = n.input(0);
  const double block = n.number("blocksize", unknown);
  const auto scaled = [](double size, double factor, bool grows) {
    return grows ? size * factor : size / factor;
  };
  n.output().shape = {input.size(0), scaled(input.size(1), block * block, !toSpace),
                      scaled(input.size(2), block, toSpace), scaled(input.size(3), block, toSpace)};
}

} // namespace

void literal(Node &n) {
  for (const StringRef name : {"value", "value_float", "value_floats", "value_int", "value_ints"})
    if (const Attribute value = n.op->getAttr(name))
      n.output() = tensorOf(value);
}

void shapeOf(Node &n) {
  const Tensor &input = n.input(0);
  n.output() = {n.types().getI64Type(), Numbers{unknown}};
  const auto rank = static_cast<double>(input.rank());
  const auto bound = [&](double axis) {
    return std::clamp(axis < 0 ? axis + rank : axis, 0.0, rank);
  };
  const double start = bound(n.number("start", 0));
  if (input.shape)
    n.output().shape = {std::max(bound(n.number("end", rank)) - start, 0.0)};
  n.output().compute([&](const Numbers &index) { return input.size(start + index[0]); });
}

void sizeOf(Node &n) { n.output() = {n.types().getI64Type(), Numbers(), {n.input(0).count()}}; }

void fill(Node &n) {
  const Attribute given = n.op->getAttr("value");
  const Tensor value = tensorOf(given ? given : n.types().getF32FloatAttr(0));
  n.output() = {value.element, n.input(0).list()};
  n.output().compute([&](const Numbers &) { return value.scalar(); });
}

void range(Node &n) {
  const double start = n.input(0).scalar();
  const double step = n.input(2).scalar();
  n.output().shape = {std::max(std::ceil((n.input(1).scalar() - start) / step), 0.0)};
  n.output().compute([&](const Numbers &index) { return start + (index[0] * step); });
}

void flatten(Node &n) {
  const Tensor &input = n.input(0);
  const double given = n.number("axis", 1);
  const std::optional<size_t> axis =
      given == static_cast<double>(input.rank()) ? input.rank() : input.axis(given);
  n.output().shape = {unknown, unknown};
  n.output().values = input.values;
  if (axis && input.shape)
    n.output().shape = {productOf(ArrayRef(*input.shape).take_front(*axis)),
                        productOf(ArrayRef(*input.shape).drop_front(*axis))};
}

void reshape(Node &n) {
  const Tensor &input = n.input(0);
  std::optional<Numbers> shape = n.numbers("shape", 1);
  if (!shape)
    return;
  // A size of 0 copies the input's. It cancels out of the rest, even if it is not known.
  Numbers before = input.shape.value_or(Numbers{unknown});
  double after = 1;
  for (auto [axis, size] : llvm::enumerate(*shape)) {
    if (size == 0 && n.number("allowzero", 0) == 0)
      size = axis < input.rank() ? std::exchange(before[axis], 1) : unknown;
    else if (size != -1)
      after *= size;
  }
  std::ranges::replace(*shape, -1.0, productOf(before) / after);
  n.output().shape = shape;
  n.output().values = input.values;
}

void squeeze(Node &n) {
  const Tensor &input = n.input(0);
  const std::optional<Numbers> axes = n.numbers("axes", 1);
  if (!input.shape || !axes || (axes->empty() && !isKnown(input.count())))
    return;
  n.output().values = input.values;
  if (!llvm::all_of(*axes, isKnown)) {
    n.output().shape = Numbers(input.rank() - std::min(input.rank(), axes->size()), unknown);
    return;
  }
  Numbers &shape = n.output().shape.emplace();
  for (const auto [axis, size] : llvm::enumerate(*input.shape))
    if (axes->empty() ? size != 1 : llvm::none_of(*axes, [&](double named) {
          return input.axis(named) == axis;
        }))
      shape.push_back(size);
}

void unsqueeze(Node &n) {
  const Tensor &input = n.input(0);
  const std::optional<Numbers> axes = n.numbers("axes", 1);
  if (!input.shape || !axes)
    return;
  Tensor &result = n.output();
  result.shape = Numbers(input.rank() + axes->size(), unknown);
  result.values = input.values;
  for (const double named : *axes) {
    const std::optional<size_t> axis = result.axis(named);
    if (!axis || isKnown((*result.shape)[*axis]))
      return;
    (*result.shape)[*axis] = 1;
  }
  const double *next = input.shape->begin();
  for (double &size : *result.shape)
    size = isKnown(size) ? size : *next++;
}

void expand(Node &n) {
  n.output().shape = broadcast(n.input(0).shape, n.input(1).list());
  n.output().compute([&](const Numbers &index) { return n.input(0).at(index); });
}

void tile(Node &n) {
  const Tensor &input = n.input(0);
  if (!input.shape)
    return;
  n.output().shape = input.shape;
  for (auto [axis, size] : llvm::enumerate(*n.output().shape))
    size *= n.input(1).at({static_cast<double>(axis)});
  n.output().compute([&](Numbers index) {
    for (auto [step, size] : llvm::zip(index, *input.shape))
      step = std::fmod(step, size);
    return input.at(index);
  });
}

void transpose(Node &n) {
  const Tensor &input = n.input(0);
  Numbers order = n.numbers("perm");
  if (order.empty() && !input.shape)
    return;
  if (order.empty())
    for (size_t axis = input.rank(); axis > 0; --axis)
      order.push_back(static_cast<double>(axis - 1));
  n.output().shape = llvm::map_to_vector<4>(order, [&](double axis) { return input.size(axis); });
  n.output().compute([&](const Numbers &index) {
    Numbers source(input.rank(), 0);
    for (const auto [axis, step] : llvm::zip(order, index))
      source[*input.axis(axis)] = step;
    return input.at(source);
  });
}

void depthToSpace(Node &n) { moveBlocks(n, /*toSpace=*/true); }

void spaceToDepth(Node &n) { moveBlocks(n, /*toSpace=*/false); }

} // namespace tac::onnx
