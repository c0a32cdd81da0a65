#pragma once

// A state of the sweep: all that the ops still to be placed can see of those already placed.
//
// The sweep runs against time, so "further" means earlier in the run. A state has a window of
// stages, the accelerator partitions that an op to come could still join. Stage k is at position
// 2k + 1, and host work lies at the even positions around the stages.

#include "partitioner/search/problem.h"

#include <llvm/ADT/ArrayRef.h>

#include <bit>

namespace tac::search {

using Word = uint64_t;

constexpr int mostStages = 24;

constexpr int positionOfStage(int stage) { return (2 * stage) + 1; }
constexpr int hostPositionFrom(int position) { return (position + 1) & ~1; }

/// Who reads the tensors of one slot of the frontier.
struct Readers {
  static Readers in(Word word) { return std::bit_cast<Readers>(word); }
  Word word() const { return std::bit_cast<Word>(*this); }

  bool has(int stage) const { return (stages >> stage & 1) != 0; }
  bool isOnly(int stage) const { return elsewhere == 0 && stages == 1U << stage; }

  /// One bit for each stage of the window.
  uint32_t stages = 0;
  /// Of the furthest reader. The producer must be here or further.
  uint16_t position = 0;
  /// The tensor is downloaded wherever its producer goes.
  uint16_t elsewhere = 0;
};

struct Stage {
  static Stage in(Word word) { return std::bit_cast<Stage>(word); }
  Word word() const { return std::bit_cast<Word>(*this); }

  /// Ops that must still join for the stage to be large enough.
  uint32_t missing : 26 = 0;
  uint32_t device : 5 = 0;
  uint32_t hasGroup : 1 = 0;
  int32_t group = 0;
};

/// Where an op went: the host, a stage of the window, or a new stage put in before that one.
struct Choice {
  uint8_t device = host;
  uint8_t stage = 0;
  bool isNew = false;
  /// How many stages then left the window.
  uint8_t retired = 0;
};

/// The words of a state are its use of the limits, then its slots, then its stages.
struct State {
  /// Of the best way found to reach the state.
  double costUs = 0;
  /// Below `costUs` once the state stands in for others that the beam had no room for.
  double boundUs = 0;
  /// No completion of the state adds less.
  double remainingUs = 0;
  uint32_t offset = 0;
  uint32_t stageCount = 0;
  uint32_t parent = 0;
  Choice choice;
};

/// The states after one step.
struct Layer {
  size_t sizeOf(const State &state) const { return limitWords + slotCount + state.stageCount; }
  llvm::ArrayRef<Word> wordsOf(const State &state) const {
    return {words.data() + state.offset, sizeOf(state)};
  }
  const Word *limitsOf(const State &state) const { return words.data() + state.offset; }
  const Word *slotsOf(const State &state) const { return limitsOf(state) + limitWords; }
  const Word *stagesOf(const State &state) const { return slotsOf(state) + slotCount; }

  size_t limitWords = 0;
  size_t slotCount = 0;
  std::vector<State> states;
  std::vector<Word> words;
};

} // namespace tac::search
