#pragma once

#include "partitioner/search/limit_prices.h"
#include "partitioner/search/state.h"

namespace tac::search {

/// Encodes a state's use of the devices' limits: a count of partitions, a sum of bytes, and a bit
/// for each weight that is held and that another op will read. A limit that cannot be reached takes
/// no words, so that it does not make equal states differ.
class LimitEncoding {
public:
  /// Covers the ops of `graphs`. If `enforce` is false, there are no limits.
  LimitEncoding(const Problem &problem, llvm::ArrayRef<const Graph *> graphs, bool enforce);

  size_t size() const { return wordCount; }
  uint32_t minOps(int device) const { return devices[device].minOps; }
  /// Whether any op that the device can run may also have a partition to itself.
  bool canAlwaysOpen(int device) const {
    return devices[device].minOps <= 1 && devices[device].partitions == unused;
  }

  /// Call once for each op, before it is placed in any state.
  void advance(const Op &op);

  /// Each returns false if the limit is broken.
  bool addPartition(Word *words, int device) const;
  bool addWeights(Word *words, const Op &op, int device) const;
  /// Forgets the weights that `op` was the last to read.
  void releaseWeights(Word *words, const Op &op) const;

  /// Whether `a` has as much memory left as `b`, whichever ops follow.
  bool hasMemoryOf(const Word *a, const Word *b) const;
  /// How many more partitions `a` can open on the device than `b`. Large if there is no limit.
  int64_t sparePartitions(const Word *a, const Word *b, int device) const;

  /// What the use so far is worth at `prices`, which may be empty.
  double worthUs(const Word *words, const LimitPrices &prices) const;

  /// Equal for states that have used about as much of each limit.
  uint64_t classOf(const Word *words) const;

private:
  static constexpr int unused = -1;

  struct DeviceWords {
    uint32_t minOps = 0;
    uint64_t maxPartitions = 0;
    uint64_t memoryBytes = 0;
    int partitions = unused;
    /// The index of the word that counts bytes. The bits for weights follow it.
    int bytes = unused;
  };

  const Problem &problem;
  PerDevice<DeviceWords> devices;
  size_t wordCount = 0;
  /// By weight. Empty if no memory limit can be reached.
  std::vector<int> readersLeft;
  std::vector<int> bitOf;
  std::vector<uint64_t> bytesOfBit;
};

} // namespace tac::search
