#pragma once

#include "partitioner/search/limit_excess.h"
#include "partitioner/search/weighted_graph.h"

#include <random>

namespace tac::search {

/// Random numbers that are the same with every standard library, which its distributions are not.
class Random { // NOLINT(bugprone-random-generator-seed): results must repeat.
public:
  size_t below(size_t limit) { return (engine() >> 32) * limit >> 32; }
  bool oneIn(size_t count) { return below(count) == 0; }
  /// From 0 to 1.
  double share() { return static_cast<double>(engine() >> 11) * 0x1p-53; }
  /// From 1 to `most`, with each power of two about equally likely.
  size_t scaleUpTo(size_t most) {
    const size_t power = size_t{1} << below(std::bit_width(most));
    return std::min(most, power + below(power));
  }
  template <typename List>
  auto among(const List &list) {
    return list[below(list.size())];
  }

private:
  std::mt19937_64 engine;
};

/// What the moves of the local search work with. They lower a plan's latency plus the penalty for
/// its excess, and keep that excess up to date.
struct MoveContext {
  const Problem &problem;
  LimitExcess &excess;
  Random &random;
  /// The ops, edges and candidates that the moves have looked at.
  uint64_t &steps;
};

} // namespace tac::search
