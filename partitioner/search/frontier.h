#pragma once

#include "partitioner/search/relaxation.h"

namespace tac::search {

/// The edges that cross from the ops not yet swept to those that are. It is the same for all
/// states of the sweep, which hold one word for each of its slots.
///
/// A tensor with several consumers has a slot. Tensors with one consumer, and `after` edges, share
/// the slot of that consumer, so a concatenation of a thousand branches takes one.
class Frontier {
public:
  static constexpr int noSlot = -1;
  /// Holds all that finds no slot of its own. Plans stay valid, but their prices do not.
  static constexpr int overflowSlot = 127;

  /// What a slot is worth to a stage on one device.
  struct Stake {
    /// Saved if the producer, or another consumer, joins a stage that reads the slot's tensors.
    double uploadUs = 0;
    /// Saved too if the producer joins the only stage that reads them.
    double downloadUs = 0;
    /// For an op's slot: the relaxed cost of all that it waits for, if the op is on this device.
    double remainingUs = 0;
    /// How many of the producers still to come can run on the device.
    int producers = 0;
  };

  struct Slot {
    /// The tensor with several consumers; -1 in an op's slot.
    int tensor = -1;
    /// Edges to producers, and consumers of `tensor`, that are not swept yet.
    int producersLeft = 0;
    int consumersLeft = 0;
    bool isLive = false;
  };

  struct Edge {
    int tensor;
    int slot;
  };

  /// How sweeping one op reads and changes the slots.
  struct Step {
    const Op *op = nullptr;
    /// The slots of all that need the op.
    llvm::SmallVector<int> successors;
    /// An output without a slot has no consumer; an input without one has no other.
    llvm::SmallVector<Edge> outputs;
    llvm::SmallVector<Edge> inputs;
    int ownSlot = noSlot;
    /// Closed before `ownSlot` and those of `inputs` open, which may reuse them.
    llvm::SmallVector<int> closed;
    /// Inputs of the graph that this op was the last to read.
    llvm::SmallVector<int> closedAfter;
  };

  Frontier(const Problem &problem, const Topology &topology, const Relaxation &relaxation);

  /// Moves the frontier past `op`, all of whose successors are swept.
  const Step &advance(int op);

  llvm::ArrayRef<Slot> slots() const { return llvm::ArrayRef(table).take_front(width); }
  const Stake &stake(int slot, int device) const { return stakes[(slot * devices) + device]; }
  bool hasOverflowed() const { return table[overflowSlot].isLive; }

  /// The relaxed cost of the unswept ops that no slot accounts for.
  double unclaimedUs() const { return rootsUs; }

  /// No op to come can go before the least, over these lists, of the furthest slot in the list.
  /// Lists end with `noSlot`.
  llvm::ArrayRef<int> floors() const { return floorLists; }

private:
  int open(int tensor);
  void close(int slot, llvm::SmallVectorImpl<int> &closed);
  void changeEdge(int slot, int producer, int tensor, int sign);
  void passOutputs(int op);
  void passInputs(int op);
  void listSuccessorSlots(int op, llvm::SmallVectorImpl<int> &list) const;
  void updateFloors(int op);

  const Topology &topology;
  const Graph &graph;
  const Relaxation &relaxation;
  int devices;
  std::vector<Slot> table;
  std::vector<Stake> stakes;
  size_t width = 0;
  std::vector<int> slotOfOp;
  std::vector<int> slotOfTensor;
  /// By op, those that name it in `after`.
  std::vector<Topology::List> followers;
  std::vector<size_t> successorsLeft;
  /// The unswept ops with no unswept successor, and where each is in that list.
  std::vector<int> ready;
  std::vector<size_t> placeInReady;
  size_t sinksLeft = 0;
  double rootsUs;
  llvm::SmallVector<int> floorLists;
  Step step;
};

} // namespace tac::search
