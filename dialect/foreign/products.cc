// Matrix products. Each is treated as an einsum, with a label for every axis.

#include "dialect/foreign/decomposer.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

using namespace mlir;

namespace tac::foreign {
namespace {

using Labels = Shape;

void addProduct(Decomposer &d, const OpView &op, const Labels &left, const Labels &right,
                const Labels &result) {
  struct Axis {
    int64_t size = 1;
    std::array<bool, 2> isIn{};
    bool isKept = false;
  };
  std::map<int64_t, Axis> axes;
  for (const size_t side : {0, 1})
    for (const auto [label, size] : llvm::zip(side == 0 ? left : right, op.input(side).shape)) {
      Axis &axis = axes[label];
      axis.size = axis.size == 1 ? size : axis.size;
      axis.isIn[side] = true;
    }
  Shape &shape = d.result.shape.emplace();
  for (const int64_t label : result) {
    axes[label].isKept = true;
    shape.push_back(axes[label].size);
  }
  int64_t batch = 1;
  int64_t depth = 1;
  std::array<int64_t, 2> free = {1, 1};
  for (const Axis &axis : llvm::make_second_range(axes)) {
    int64_t &shared = axis.isKept ? batch : depth;
    int64_t &total = axis.isIn[0] && axis.isIn[1] ? shared : free[axis.isIn[0] ? 0 : 1];
    total = product(total, axis.size);
  }

  // Weights are the second operand in `tfl`.
  const size_t data = op.input(0).constant ? 1 : 0;
  const TensorFacts &input = op.input(data);
  const TensorFacts &weights = op.input(1 - data);
  if (batch == 1) {
    d.addPart(OpKind::FullyConnected, {d.reshaped(input, {free[data], depth}),
                                       d.reshaped(weights, {free[1 - data], depth})});
    return;
  }
  d.result.alternative.reset();
  d.addPart(OpKind::BatchMatmul, {d.reshaped(input, {batch, free[data], depth}),
                                  d.reshaped(weights, {batch, depth, free[1 - data]})});
  d.set("adj_x", 0);
  d.set("adj_y", 0);
}

/// The axes that "..." stands for are numbered back from -1, so that they broadcast.
Labels labelsOf(StringRef term, int64_t hiddenAxes) {
  const auto [before, after] = term.split("...");
  Labels labels(before.bytes_begin(), before.bytes_end());
  for (int64_t label = -hiddenAxes; label < 0 && term.contains("..."); ++label)
    labels.push_back(label);
  labels.append(after.bytes_begin(), after.bytes_end());
  return labels;
}

void addEinsum(Decomposer &d, const OpView &op, std::string equation) {
  llvm::erase(equation, ' ');
  const auto [inputs, result] = StringRef(equation).split("->");
  const auto [left, right] = inputs.split(',');
  const auto hidden = [&](StringRef term, size_t side) {
    return op.input(side).rank() - std::ssize(labelsOf(term, 0));
  };
  addProduct(d, op, labelsOf(left, hidden(left, 0)), labelsOf(right, hidden(right, 1)),
             labelsOf(result, std::max(hidden(left, 0), hidden(right, 1))));
}

} // namespace

void dot(Decomposer &d) {
  const int64_t leftRank = d.op.input(0).rank();
  Labels left = llvm::to_vector<4>(llvm::seq(leftRank));
  Labels right = llvm::to_vector<4>(llvm::seq(leftRank, leftRank + d.op.input(1).rank()));
  Labels shared;
  const auto join = [&](const Shape &leftAxes, const Shape &rightAxes) {
    for (const auto [label, axis] : llvm::zip(leftAxes, rightAxes))
      if (axis >= 0 && axis < std::ssize(right))
        shared.push_back(right[axis] = label);
  };
  join(d.list("lhs_batching_dimensions"), d.list("rhs_batching_dimensions"));
  Labels result = shared;
  if (d.op.is(OpKind::HloDotGeneral))
    join(d.list("lhs_contracting_dimensions"), d.list("rhs_contracting_dimensions"));
  else
    join({leftRank - 1}, {0});
  for (const int64_t label : llvm::concat<int64_t>(left, right))
    if (!llvm::is_contained(shared, label))
      result.push_back(label);
  addProduct(d, d.op, left, right, result);
}

void einsum(Decomposer &d) {
  StringRef equation = d.source(d.isTensorFlow() ? "equation" : "einsum_config");
  // VHLO's string is in quotes.
  if (equation.contains('"'))
    equation = equation.split('"').second.split('"').first;
  if (d.op.inputs.size() != 2)
    d.onlySimilar();
  addEinsum(d, d.op, equation.str());
}

void matMul(Decomposer &d) {
  const auto isTurned = [&](StringRef matrix, StringRef batched) {
    return d.op.integer(matrix, d.op.integer(batched, 0)) != 0;
  };
  OpView op = d.op;
  if (Decomposer::isShapeless(op.input(1))) {
    // As many columns as rows, unless the result's are declared.
    const int64_t rank = std::max<int64_t>(2, op.input(0).rank());
    const int64_t depth = op.input(0).dimension(isTurned("transpose_a", "adj_x") ? -2 : -1);
    Shape shape = {depth, d.declaredSize(rank - 1, rank).value_or(depth)};
    if (isTurned("transpose_b", "adj_y"))
      std::swap(shape[0], shape[1]);
    op.inputs[1] = d.reshaped(op.input(1), shape);
  }
  addEinsum(d, op,
            std::string(isTurned("transpose_a", "adj_x") ? "...km," : "...mk,") +
                (isTurned("transpose_b", "adj_y") ? "...nk" : "...kn") + "->...mn");
}

void onnxEinsum(Decomposer &d) {
  std::string equation = d.source("equation").str();
  // Without an arrow, the result has the labels that occur once.
  if (const std::string terms = equation; !StringRef(terms).contains("->")) {
    equation += "->...";
    llvm::copy_if(terms, std::back_inserter(equation), [&](char label) {
      return llvm::isAlpha(label) && StringRef(terms).take_front(128).count(label) == 1;
    });
  }
  if (d.op.inputs.size() == 1) {
    d.addPart(OpKind::Sum, d.op.inputs);
    d.onlySimilar();
    return;
  }
  if (d.op.inputs.size() != 2)
    d.onlySimilar();
  addEinsum(d, d.op, equation);
}

void onnxMatMul(Decomposer &d) {
  const auto term = [&](size_t side, StringRef flag, const char *plain, const char *turned) {
    if (d.op.input(side).rank() == 1)
      return std::string("k");
    return std::string(d.number(flag, 0) == 0 ? plain : turned);
  };
  addEinsum(d, d.op,
            term(0, "transA", "...mk", "...km") + "," + term(1, "transB", "...kn", "...nk") +
                "->...mn");
}

} // namespace tac::foreign
