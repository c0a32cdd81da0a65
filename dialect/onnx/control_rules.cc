// Ops with subgraphs, and sequences of tensors.

#include "dialect/onnx/rules.h"

using namespace mlir;

namespace tac::onnx {
namespace {

void setOutputs(Node &n, ArrayRef<Tensor> results) {
  for (auto [output, result] : llvm::zip(n.outputs, results))
    output = result;
}

/// What holds on every trip for a value that a loop carries. Where sizes must be whole, those of
/// the first trip stand for all.
Tensor carried(const Node &n, Tensor initial) {
  initial.values.clear();
  if (initial.isSequence)
    initial.shape.reset();
  if (initial.shape && !n.hasWholeSizes)
    initial.shape->assign(initial.rank(), unknown);
  return initial;
}

Tensor withAxis(Tensor item, double number, double size) {
  item.values.clear();
  if (!item.shape)
    return item;
  item.shape->push_back(size);
  if (const std::optional<size_t> axis = item.axis(number))
    std::rotate(item.shape->begin() + *axis, item.shape->end() - 1, item.shape->end());
  return item;
}

Tensor withoutAxis(Tensor whole, double number) {
  whole.values.clear();
  if (const std::optional<size_t> axis = whole.axis(number))
    whole.shape->erase(whole.shape->begin() + *axis);
  return whole;
}

} // namespace

void call(Node &n) { setOutputs(n, n.run(0, {})); }

void branch(Node &n) {
  const SmallVector<Tensor, 1> whenTrue = n.run(0, {});
  const SmallVector<Tensor, 1> whenFalse = n.run(1, {});
  const double condition = n.input(0).scalar();
  for (auto [output, first, second] : llvm::zip(n.outputs, whenTrue, whenFalse)) {
    if (isKnown(condition)) {
      output = condition == 0 ? second : first;
      continue;
    }
    output = either(first, second);
    if (n.hasWholeSizes && !isKnown(output.count())) {
      output.shape = first.count() >= second.count() ? first.shape : second.shape;
      output.dynamic = output.guessed = true;
    }
  }
}

void loop(Node &n) {
  SmallVector<Tensor, 4> arguments = {{n.types().getI64Type(), Numbers()},
                                      {n.types().getI1Type(), Numbers()}};
  for (size_t index = 2; index < n.inputs.size(); ++index)
    arguments.push_back(carried(n, n.input(index)));
  const SmallVector<Tensor, 1> results = n.run(0, arguments);
  const size_t carriedCount = arguments.size() - 2;
  // With a condition, the count is only a limit.
  const double trips = n.has(1) && !n.hasWholeSizes ? unknown : n.input(0).scalar();
  for (size_t index = 0; index + 1 < results.size() && index < n.resultCount(); ++index) {
    const Tensor &result = results[index + 1];
    if (index >= carriedCount)
      n.output(index) = withAxis(result, 0, trips);
    else if (n.hasWholeSizes || result.isSequence)
      n.output(index) = either(result, result);
    else
      n.output(index) = either(result, n.input(index + 2));
  }
}

void scan(Node &n) {
  const double scanned = n.number("num_scan_inputs", 0);
  // In opset 8, each operand also had a batch axis.
  if (!(scanned >= 1 && scanned <= static_cast<double>(n.inputs.size())) ||
      n.number(opsetAttribute, 0) == 8)
    return;
  const size_t states = n.inputs.size() - static_cast<size_t>(scanned);
  SmallVector<Tensor, 4> arguments;
  for (size_t index = 0; index < n.inputs.size(); ++index)
    arguments.push_back(index < states
                            ? either(n.input(index), n.input(index))
                            : withoutAxis(n.input(index), elementOr(n.numbers("scan_input_axes"),
                                                                    index - states, 0)));
  const double trips = n.input(states).size(elementOr(n.numbers("scan_input_axes"), 0, 0));
  SmallVector<Tensor, 1> results = n.run(0, arguments);
  for (auto [index, result] : llvm::enumerate(results))
    result =
        index < states
            ? arguments[index]
            : withAxis(result, elementOr(n.numbers("scan_output_axes"), index - states, 0), trips);
  setOutputs(n, results);
}

void makeSequence(Node &n) {
  Tensor &sequence = n.output();
  sequence = n.has(0) ? n.input(0) : Tensor{n.type("dtype", n.types().getF32Type())};
  for (size_t index = 0; index < n.inputs.size(); ++index)
    sequence = either(sequence, n.input(index));
  sequence.isSequence = true;
}

void extendSequence(Node &n) {
  // Of a sequence that starts empty, only the rank of its items is taken for granted.
  Tensor items = n.input(0);
  if (!items.shape && n.input(1).shape)
    items.shape = n.hasWholeSizes ? *n.input(1).shape : Numbers(n.input(1).rank(), unknown);
  n.output() = either(items, n.input(1));
}

void splitToSequence(Node &n) {
  const Tensor &input = n.input(0);
  const double number = n.number("axis", 0);
  Tensor &items = n.output() = either(input, input);
  if (!n.has(1) && n.number("keepdims", 1) == 0) {
    items = withoutAxis(input, number);
  } else if (const std::optional<size_t> axis = input.axis(number)) {
    const Numbers sizes = n.has(1) ? n.input(1).values : Numbers{1};
    const bool isEven = !sizes.empty() && llvm::all_equal(sizes) &&
                        (sizes[0] == 1 || std::fmod(input.size(number), sizes[0]) == 0);
    (*items.shape)[*axis] = isEven ? sizes[0] : unknown;
  }
  items.isSequence = true;
}

void itemOfSequence(Node &n) { n.output().shape = n.input(0).shape; }

void joinSequence(Node &n) {
  const double axis = n.number("axis", 0);
  const bool stacks = n.number("new_axis", 0) != 0;
  n.output() = withAxis(stacks ? n.input(0) : withoutAxis(n.input(0), axis), axis, unknown);
  n.output().isSequence = false;
}

void lengthOfSequence(Node &n) { n.output() = {n.types().getI64Type(), Numbers()}; }

} // namespace tac::onnx
