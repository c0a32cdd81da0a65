#pragma once

// A state of the dynamic program: all that the unplaced ops need to know about the placed ones.
//
// Ops are placed from the last to the first. A state lists its open partitions, which are the
// accelerator partitions that an unplaced op could still join, starting with the one that runs
// last. Open partition k has position 2k + 1, and host work has the even positions around them. A
// higher position therefore runs earlier.

#include "partitioner/search/problem.h"

#include <llvm/ADT/ArrayRef.h>

#include <bit>

namespace tac::search {

using Word = uint64_t;

constexpr int mostOpenPartitions = 24;

constexpr int positionOfPartition(int partition) { return (2 * partition) + 1; }
constexpr int hostPositionFrom(int position) { return (position + 1) & ~1; }

/// Where the tensors of one frontier slot are read.
struct Readers {
  static Readers in(Word word) { return std::bit_cast<Readers>(word); }
  Word word() const { return std::bit_cast<Word>(*this); }

  bool has(int partition) const { return (partitions >> partition & 1) != 0; }
  bool isOnly(int partition) const { return elsewhere == 0 && partitions == 1U << partition; }

  /// One bit for each open partition that reads them.
  uint32_t partitions = 0;
  /// The position of the reader that runs first. The producer needs this position or a higher one.
  uint16_t position = 0;
  /// Set if the tensor must be downloaded wherever its producer goes.
  uint16_t elsewhere = 0;
};

struct OpenPartition {
  static OpenPartition in(Word word) { return std::bit_cast<OpenPartition>(word); }
  Word word() const { return std::bit_cast<Word>(*this); }

  /// How many more ops must join for the partition to reach its device's `minOps`.
  uint32_t missing : 26 = 0;
  uint32_t device : 5 = 0;
  uint32_t hasGroup : 1 = 0;
  int32_t group = 0;
};

/// Where an op was placed: on the host, in an open partition, or in a new one inserted at that
/// index.
struct Choice {
  uint8_t device = host;
  uint8_t partition = 0;
  bool isNew = false;
  /// How many partitions were closed afterwards.
  uint8_t closed = 0;
};

/// A state is encoded as words: its use of the limits, then its slots, then its open partitions.
struct State {
  /// The cost of the cheapest known path to this state.
  double costUs = 0;
  /// A lower bound on the cost so far. It is below `costUs` once this state also represents states
  /// that the beam dropped.
  double boundUs = 0;
  /// A lower bound on the cost of placing the remaining ops.
  double remainingUs = 0;
  uint32_t offset = 0;
  uint32_t openCount = 0;
  uint32_t parent = 0;
  Choice choice;
};

/// The states after one step.
struct Layer {
  size_t sizeOf(const State &state) const { return limitWords + slotCount + state.openCount; }
  llvm::ArrayRef<Word> wordsOf(const State &state) const {
    return {words.data() + state.offset, sizeOf(state)};
  }
  const Word *limitsOf(const State &state) const { return words.data() + state.offset; }
  const Word *slotsOf(const State &state) const { return limitsOf(state) + limitWords; }
  const Word *partitionsOf(const State &state) const { return slotsOf(state) + slotCount; }

  size_t limitWords = 0;
  size_t slotCount = 0;
  std::vector<State> states;
  std::vector<Word> words;
};

} // namespace tac::search
