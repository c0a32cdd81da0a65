// Matrix products, and the layers that ONNX and ONNX Runtime have one op for.

#include "dialect/onnx/rules.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

using namespace mlir;

namespace tac::onnx {
namespace {

/// As a stack of matrices, after the transposes that the attributes for this side ask for.
Numbers matrices(const Node &n, size_t side) {
  Numbers shape = *n.input(side).shape;
  if (shape.size() == 1)
    return side == 0 ? Numbers{1, shape[0]} : Numbers{shape[0], 1};
  if (n.number(side == 0 ? "transBatchA" : "transBatchB", 0) != 0)
    std::rotate(shape.begin(), shape.begin() + 1, shape.end() - 1);
  if (n.number(side == 0 ? "transA" : "transB", 0) != 0)
    std::swap(shape.end()[-1], shape.end()[-2]);
  return shape;
}

double lengthOfPast(const Node &n, size_t operand) {
  return n.has(operand) ? n.input(operand).size(-2) : 0;
}

/// Keys and values as [batch, heads, length, size], and then the scores.
void setCacheAndScores(Node &n, double heads, double cacheHeads, double length, double keySize,
                       double valueSize) {
  const double batch = n.input(0).size(0);
  n.output(1).shape = {batch, cacheHeads, length, keySize};
  n.output(2).shape = {batch, cacheHeads, length, valueSize};
  n.output(3).shape = {batch, heads, n.output().size(-2), length};
}

} // namespace

void matMul(Node &n) {
  const size_t leftRank = n.input(0).rank();
  const size_t rightRank = n.input(1).rank();
  if (leftRank == 0 || rightRank == 0)
    return;
  const Numbers left = matrices(n, 0);
  const Numbers right = matrices(n, 1);
  std::optional<Numbers> &shape = n.output().shape;
  shape = broadcast(Numbers(ArrayRef(left).drop_back(2)), Numbers(ArrayRef(right).drop_back(2)));
  if (leftRank > 1)
    shape->push_back(left.end()[-2]);
  if (rightRank > 1)
    shape->push_back(right.back());
}

void packedMatMul(Node &n) {
  sameShape(n);
  if (n.output().rank() > 0)
    n.output().shape->back() = n.number("N", unknown);
}

void einsum(Node &n) {
  std::string equation = n.word("equation").str();
  llvm::erase(equation, ' ');
  const auto [terms, stated] = StringRef(equation).split("->");
  std::map<char, std::optional<Numbers>> sizes;
  std::optional<Numbers> hidden = Numbers();
  for (const auto [index, term] : llvm::enumerate(llvm::to_vector(llvm::split(terms, ',')))) {
    const Tensor &input = n.input(index);
    const auto [before, after] = term.split("...");
    if (!input.shape || before.size() + after.size() > input.rank())
      return;
    const ArrayRef<double> shape = *input.shape;
    hidden = broadcast(hidden, Numbers(shape.drop_front(before.size()).drop_back(after.size())));
    for (const auto &[labels, part] :
         {std::pair(before, shape), std::pair(after, shape.take_back(after.size()))})
      for (const auto [label, size] : llvm::zip(labels, part))
        sizes[label] = broadcast(sizes[label].value_or(Numbers()), Numbers{size});
  }
  std::string result = stated.str();
  // Without an arrow, the result has the labels that occur once, in the order of the alphabet.
  if (!StringRef(equation).contains("->")) {
    result = "...";
    llvm::copy_if(llvm::make_first_range(sizes), std::back_inserter(result),
                  [&](char label) { return terms.count(label) == 1; });
  }
  Numbers &shape = n.output().shape.emplace();
  for (const auto [position, label] : llvm::enumerate(result))
    if (label != '.')
      llvm::append_range(shape, sizes[label].value_or(Numbers{unknown}));
    else if (position == result.find('.'))
      llvm::append_range(shape, *hidden);
}

void recurrent(Node &n) {
  const Tensor &input = n.input(0);
  const double directions = n.word("direction") == "bidirectional" ? 2 : 1;
  const double hidden = n.number("hidden_size", n.input(2).size(-1));
  if (n.number("layout", 0) == 0) {
    n.output(0).shape = {input.size(0), directions, input.size(1), hidden};
    n.output(1).shape = {directions, input.size(1), hidden};
  } else {
    n.output(0).shape = {input.size(0), input.size(1), directions, hidden};
    n.output(1).shape = {input.size(0), directions, hidden};
  }
  n.output(2) = n.output(1);
}

void batchNormalization(Node &n) {
  std::ranges::fill(n.outputs, Tensor{n.input(3).element, n.input(3).shape});
  n.output() = {n.input(0).element, n.input(0).shape};
}

void layerNormalization(Node &n) {
  // The second and third results are statistics. A fourth is the sum with the skipped tensor.
  sameShape(n);
  Tensor &statistic = n.output(1);
  statistic.element = n.type("stash_type", n.types().getF32Type());
  if (const std::optional<size_t> axis = statistic.axis(n.number("axis", -1)))
    std::fill(statistic.shape->begin() + *axis, statistic.shape->end(), 1);
  n.output(2) = statistic;
}

void embedding(Node &n) {
  const Tensor &tokens = n.input(0);
  n.output(0) = n.output(2) = {n.input(2).element,
                               Numbers{tokens.size(0), tokens.size(1), n.input(2).size(1)}};
  n.output(1) = {n.types().getI32Type(), Numbers{tokens.size(0)}};
}

void attention(Node &n) {
  const Tensor &query = n.input(0);
  const Tensor &key = n.input(1);
  const Tensor &value = n.input(2);
  if (!query.shape)
    return;
  // At rank 3, the heads are side by side in the last axis.
  const bool isJoined = query.rank() == 3;
  const double heads = isJoined ? n.number("q_num_heads", unknown) : query.size(1);
  const double cacheHeads = isJoined ? n.number("kv_num_heads", unknown) : key.size(1);
  const double valueSize = value.size(-1) / (isJoined ? cacheHeads : 1);
  n.output().shape = isJoined ? Numbers{query.size(0), query.size(1), heads * valueSize}
                              : Numbers{query.size(0), heads, query.size(2), valueSize};
  setCacheAndScores(n, heads, cacheHeads, lengthOfPast(n, 4) + key.size(-2),
                    key.size(-1) / (isJoined ? cacheHeads : 1), valueSize);
  n.output(2).element = value.element;
}

void multiHeadAttention(Node &n) {
  const Tensor &query = n.input(0);
  const Tensor &key = n.has(1) ? n.input(1) : query;
  const Tensor &value = n.has(2) ? n.input(2) : key;
  const double heads = n.number("num_heads", unknown);
  // Above rank 3, each head has an axis of its own.
  const auto headSize = [&](const Tensor &tensor) {
    return tensor.size(-1) / (tensor.rank() == 3 ? heads : 1);
  };
  n.output().shape = {query.size(0), query.size(1), heads * headSize(value)};
  const bool sharesBuffer = n.has(8);
  const double added = sharesBuffer ? 0 : key.size(key.rank() == 4 ? 2 : 1);
  setCacheAndScores(n, heads, heads, lengthOfPast(n, 6) + added, headSize(query), headSize(value));
}

void groupQueryAttention(Node &n) {
  const Tensor &query = n.input(0);
  const double heads = n.number("num_heads", unknown);
  const double cacheHeads = n.number("kv_num_heads", unknown);
  const double size = query.size(2) / (n.has(1) ? heads : heads + (2 * cacheHeads));
  n.output().shape = {query.size(0), query.size(1), heads * size};
  // The cache grows to the total length, unless it is a longer buffer that is updated in place.
  const double past = lengthOfPast(n, 3);
  double total = n.input(6).scalar();
  if (!isKnown(total) && n.hasWholeSizes)
    total = past + query.size(1);
  setCacheAndScores(n, heads, cacheHeads, isKnown(total) ? std::max(past, total) : unknown, size,
                    size);
  if (n.has(3))
    n.output(1).element = n.output(2).element = n.input(3).element;
}

void projectAndAttend(Node &n, const Tensor &past) {
  const Tensor &input = n.input(0);
  const Numbers sizes = n.numbers("qkv_hidden_sizes");
  const double hidden = sizes.size() == 3 ? sizes[2] : n.input(1).size(1) / 3;
  const double heads = n.number("num_heads", unknown);
  const double added = n.number("past_present_share_buffer", 0) == 0 ? input.size(1) : 0;
  n.output(0).shape = {input.size(0), input.size(1), hidden};
  n.output(1).shape = {2, input.size(0), heads, (past.element ? past.size(3) : 0) + added,
                       hidden / heads};
}

} // namespace tac::onnx
