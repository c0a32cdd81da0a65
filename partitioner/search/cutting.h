#pragma once

#include "partitioner/search/move_context.h"

#include <cmath>

namespace tac::search {

/// Cuts a sequence of ops into partitions at the least cost, by dynamic programming. A partition's
/// latency depends only on which ops it holds, so the sequence may be any stretch of a schedule.
class Cutting {
public:
  Cutting(const MoveContext &context, const WeightedGraph &graph);

  /// The most partitions that one device may get. The work grows with `count`.
  struct Quota {
    /// The host stands for no quota.
    int device = host;
    int count = 0;
  };

  /// `order` is a valid running order. The limits are not enforced, but charged at `prices`.
  /// Returns no partitions if the quota cannot be met.
  Schedule cut(llvm::ArrayRef<int> order, const LimitPrices &prices, Quota quota);

private:
  /// A partition that may still grow.
  struct Start {
    int rank;
    /// The cost of all ops so far, if the partition ended here.
    double us;
  };
  struct OpenStarts {
    std::vector<Start> starts;
    /// The last op that has a group.
    int groupRank = -1;
    int32_t group = 0;
  };
  /// The cheapest cut of the ops up to some rank, and its last partition.
  struct Cut {
    double us = INFINITY;
    int start = 0;
    int device = host;
  };
  /// The cuts that use no more than some part of the quota.
  struct Level {
    /// By the number of ops.
    std::vector<Cut> cuts;
    /// By device.
    PerDevice<OpenStarts> open;
  };
  /// A cost that the partitions which start at `rank` or before do not pay.
  struct Saving {
    int rank;
    double us;
  };

  double addedUs(int op, int device, const LimitPrice &price);
  void grow(int op, int device, double startUs, double opUs, OpenStarts &open);
  void place(int op, int device, const LimitPrice &price, bool hasQuota);
  Schedule cheapest(llvm::ArrayRef<int> order, Quota quota) const;
  void markReads(int op, int rank);

  const MoveContext &context;
  const Topology &topology;
  const Graph &graph;
  double weight;
  /// By op, its index in the order; -1 outside it.
  std::vector<int> ranks;
  /// By tensor, the rank of the last op that produced or read it, and its readers so far.
  std::vector<int> lastUses;
  std::vector<size_t> readCounts;
  /// By weight, the rank of the last op that read it. Empty if no device limits its memory.
  std::vector<int> lastWeightUses;
  llvm::SmallVector<Saving> savings;
  std::vector<Level> levels;
};

} // namespace tac::search
