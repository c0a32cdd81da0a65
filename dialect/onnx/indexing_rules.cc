// Ops that join tensors, or take parts of them.

#include "dialect/onnx/rules.h"

using namespace mlir;

namespace tac::onnx {
namespace {

/// Gives the output the shape of the first input, with another size along one axis.
void resizeAxis(Node &n, Tensor &output, double number, double size) {
  output.shape = n.input(0).shape;
  if (const std::optional<size_t> axis = output.axis(number))
    (*output.shape)[*axis] = size;
  else
    output.shape.reset();
}

/// The axes that an operand lists, or else the first `count`. If they are not known, this leaves
/// the output with the input's rank alone, and returns none. Otherwise it has the input's shape.
SmallVector<size_t> listedAxes(Node &n, size_t operand, size_t count) {
  const Tensor &input = n.input(0);
  Numbers listed = n.numbers("axes", operand).value_or(Numbers{unknown});
  if (listed.empty())
    llvm::append_range(listed, llvm::seq(count));
  n.output().shape = input.shape;
  SmallVector<size_t> axes;
  for (const double number : listed)
    if (const std::optional<size_t> axis = input.axis(number))
      axes.push_back(*axis);
  if (axes.size() == listed.size())
    return axes;
  if (input.shape)
    n.output().shape->assign(input.rank(), unknown);
  return {};
}

void gatherAlong(Node &n, double number) {
  const Tensor &table = n.input(0);
  const Tensor &indices = n.input(1);
  const std::optional<size_t> axis = table.axis(number);
  if (!axis || !indices.shape)
    return;
  Numbers &shape = n.output().shape.emplace(*table.shape);
  shape.insert(shape.erase(shape.begin() + *axis), indices.shape->begin(), indices.shape->end());
  n.output().compute([&](Numbers index) {
    const double step = indices.at(ArrayRef(index).slice(*axis, indices.rank()));
    double *place = index.erase(index.begin() + *axis, index.begin() + *axis + indices.rank());
    index.insert(place, step < 0 ? step + table.size(number) : step);
    return table.at(index);
  });
}

} // namespace

void concatenate(Node &n) {
  Tensor &result = n.output();
  const double number = n.number("axis", 0);
  double total = 0;
  for (size_t index = 0; index < n.inputs.size(); ++index) {
    const Tensor &input = n.input(index);
    total += input.size(number);
    if (!result.shape)
      result.shape = input.shape;
    else if (input.shape)
      for (auto [size, other] : llvm::zip(*result.shape, *input.shape))
        size = isKnown(size) ? size : other;
  }
  const std::optional<size_t> axis = result.axis(number);
  if (!axis)
    return;
  (*result.shape)[*axis] = total;
  result.compute([&](Numbers index) {
    size_t part = 0;
    while (index[*axis] >= n.input(part).size(number))
      index[*axis] -= n.input(part++).size(number);
    return n.input(part).at(index);
  });
}

void concatenateQuantized(Node &n) {
  // The result's scale and zero point come first, and each tensor is followed by its own.
  n.output().element = n.input(1).element;
  SmallVector<const Tensor *> parts;
  for (size_t index = 2; index < n.inputs.size(); index += 3)
    parts.push_back(n.inputs[index]);
  n.inputs = parts;
  concatenate(n);
}

void split(Node &n) {
  const Tensor &input = n.input(0);
  const double number = n.number("axis", 0);
  const Numbers sizes = n.numbers("split", 1).value_or(Numbers{unknown});
  const double even = std::ceil(input.size(number) / static_cast<double>(n.resultCount()));
  double start = 0;
  for (size_t part = 0; part < n.resultCount(); ++part) {
    const double size = sizes.empty() ? std::min(even, input.size(number) - start)
                                      : elementOr(sizes, part, unknown);
    resizeAxis(n, n.output(part), number, size);
    n.output(part).compute([&](Numbers index) {
      index[*input.axis(number)] += start;
      return input.at(index);
    });
    start += size;
  }
}

void slice(Node &n) {
  const Tensor &input = n.input(0);
  const Numbers starts = n.numbers("starts", 1).value_or(Numbers(input.rank(), unknown));
  const Numbers ends = n.numbers("ends", 2).value_or(Numbers());
  const Numbers steps = n.numbers("steps", 4).value_or(Numbers(input.rank(), unknown));
  Numbers firsts(input.rank(), 0);
  Numbers strides(input.rank(), 1);
  for (const auto [index, axis] : llvm::enumerate(listedAxes(n, 3, starts.size()))) {
    double &size = (*n.output().shape)[axis];
    const double step = strides[axis] = elementOr(steps, index, 1);
    const double last = step > 0 ? size : size - 1;
    const auto bound = [&](double position, double lowest) {
      return std::min(std::max(position < 0 ? position + size : position, lowest), last);
    };
    firsts[axis] = bound(elementOr(starts, index, unknown), 0);
    const double end = bound(elementOr(ends, index, unknown), step > 0 ? 0 : -1);
    size = isKnown(size) ? std::max(std::ceil((end - firsts[axis]) / step), 0.0) : unknown;
  }
  n.output().compute([&](Numbers index) {
    for (auto [step, first, stride] : llvm::zip(index, firsts, strides))
      step = first + (step * stride);
    return input.at(index);
  });
}

void pad(Node &n) {
  const Numbers margins = n.numbers("pads", 1).value_or(Numbers());
  const SmallVector<size_t> axes = listedAxes(n, 3, n.input(0).rank());
  for (const auto [index, axis] : llvm::enumerate(axes))
    (*n.output().shape)[axis] +=
        elementOr(margins, index, unknown) + elementOr(margins, axes.size() + index, unknown);
}

void gather(Node &n) { gatherAlong(n, n.number("axis", 0)); }

void gatherPacked(Node &n) {
  gatherAlong(n, n.number("gather_axis", 0));
  n.output().element = n.input(2).element;
  if (const Type stored = n.input(0).element;
      stored && stored.isInteger(8) && n.output().rank() > 0)
    n.output().shape->back() *= 8 / n.number("bits", 4);
}

void gatherElements(Node &n) { n.output().shape = n.input(1).shape; }

void gatherNd(Node &n) {
  const Tensor &table = n.input(0);
  const double indexed = n.number("batch_dims", 0) + n.input(1).size(-1);
  if (!table.shape || !(indexed >= 0 && indexed <= static_cast<double>(table.rank())))
    return;
  Numbers &shape = n.output().shape.emplace(ArrayRef(*n.input(1).shape).drop_back());
  llvm::append_range(shape, ArrayRef(*table.shape).drop_front(static_cast<size_t>(indexed)));
}

void oneHot(Node &n) {
  Tensor &result = n.output() = {n.input(2).element, n.input(0).shape};
  if (!result.shape)
    return;
  result.shape->push_back(std::trunc(n.input(1).scalar()));
  if (const std::optional<size_t> axis = result.axis(n.number("axis", -1)))
    std::rotate(result.shape->begin() + *axis, result.shape->end() - 1, result.shape->end());
}

void compress(Node &n) {
  const double kept = n.dependsOnData(n.input(1).count());
  n.output().shape = {kept};
  if (n.op->hasAttr("axis"))
    resizeAxis(n, n.output(), n.number("axis", 0), kept);
}

void nonZero(Node &n) {
  const Tensor &input = n.input(0);
  n.output() = {n.types().getI64Type(),
                Numbers{input.rank() > 0 ? static_cast<double>(input.rank()) : unknown,
                        n.dependsOnData(input.count())}};
}

void unique(Node &n) {
  const double axis = n.number("axis", unknown);
  const double all = isKnown(axis) ? n.input(0).size(axis) : n.input(0).count();
  const double distinct = n.dependsOnData(all);
  n.output().shape = {distinct};
  if (isKnown(axis))
    resizeAxis(n, n.output(), axis, distinct);
  n.output(1) = n.output(3) = {n.types().getI64Type(), Numbers{distinct}};
  n.output(2) = {n.types().getI64Type(), Numbers{all}};
}

void topK(Node &n) {
  resizeAxis(n, n.output(), n.number("axis", -1), n.number("k", n.input(1).scalar()));
  n.output(1) = {n.types().getI64Type(), n.output().shape};
}

void suppression(Node &n) {
  const Tensor &scores = n.input(1);
  const double most =
      scores.size(0) * scores.size(1) * std::fmin(scores.size(2), n.input(2).scalar());
  n.output() = {n.types().getI64Type(), Numbers{n.dependsOnData(most), 3}};
}

} // namespace tac::onnx
