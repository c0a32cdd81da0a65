#pragma once

#include "partitioner/search/limit_prices.h"

#include <llvm/ADT/ArrayRef.h>

namespace tac::search {

/// How far a plan that is being changed is past the devices' limits, and the penalty for that.
class LimitExcess {
public:
  struct Excess {
    int64_t partitions = 0;
    uint64_t bytes = 0;
    int64_t missingOps = 0;
  };

  /// Starts with no ops placed. `prices` may change while this is in use.
  LimitExcess(const Problem &problem, const LimitPrices &prices);

  /// `change` is 1 or -1. Each takes the host too, and ignores it.
  void countOp(const Op &op, int device, int change);
  void countPartition(const Graph &graph, const Partition &partition, int change);
  void resizePartition(int device, size_t oldSize, size_t newSize);

  Excess of(int device) const;
  bool isWithinLimits() const;
  double penaltyUs() const;
  const LimitPrice &priceOf(int device) const { return prices[device]; }
  int64_t partitionsOn(int device) const { return uses[device].partitions; }
  bool holds(int device, int weight) const { return uses[device].readers[weight] > 0; }

private:
  struct Use {
    int64_t partitions = 0;
    uint64_t bytes = 0;
    int64_t missingOps = 0;
    /// By weight. Empty if the device has no memory limit.
    std::vector<int> readers;
  };

  const Problem &problem;
  const LimitPrices &prices;
  std::vector<Use> uses;
  /// The devices that have a limit.
  PerDevice<int> limited;
};

} // namespace tac::search
