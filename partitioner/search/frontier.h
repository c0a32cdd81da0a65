#pragma once

#include "partitioner/search/relaxation.h"

namespace tac::search {

/// The edges that lead from unplaced ops to placed ones. The frontier is the same for all states of
/// a step, and each state holds one word for each of its slots.
///
/// A tensor with several consumers has its own slot. Tensors with one consumer, and `after` edges,
/// share the slot of that consumer, so a concatenation of a thousand branches takes one slot.
class Frontier {
public:
  static constexpr int noSlot = -1;

  /// The costs that depend on a slot, for a partition on one device.
  struct SlotCosts {
    /// Saved if the producer, or another consumer, joins a partition that reads the slot's tensors.
    double uploadUs = 0;
    /// Saved too if the producer joins the only partition that reads them.
    double downloadUs = 0;
    /// For an op's slot: the relaxed cost of all that the op depends on, if it runs on this device.
    double remainingUs = 0;
    /// How many of the unplaced producers can run on the device.
    int producers = 0;
  };

  struct Slot {
    /// The tensor with several consumers; -1 in an op's slot.
    int tensor = -1;
    /// How many edges to producers, and how many consumers of `tensor`, are still unplaced.
    int producersLeft = 0;
    int consumersLeft = 0;
    bool isLive = false;
  };

  struct Edge {
    int tensor;
    int slot;
  };

  /// How placing one op reads and changes the slots.
  struct Step {
    const Op *op = nullptr;
    /// The slots of the op's successors.
    llvm::SmallVector<int> successors;
    /// An output has no slot if nothing reads it. An input has none if only this op reads it.
    llvm::SmallVector<Edge> outputs;
    llvm::SmallVector<Edge> inputs;
    int ownSlot = noSlot;
    /// These slots close before `ownSlot` and the slots of `inputs` open, which may reuse them.
    llvm::SmallVector<int> closed;
    /// The slots of graph inputs that have no unplaced reader left.
    llvm::SmallVector<int> closedAfter;
  };

  Frontier(const Problem &problem, const Topology &topology, const Relaxation &relaxation);

  /// Moves the frontier past `op`, all of whose successors are placed.
  const Step &advance(int op);

  llvm::ArrayRef<Slot> slots() const { return llvm::ArrayRef(table).take_front(width); }
  const SlotCosts &costsOf(int slot, int device) const {
    return slotCosts[(slot * devices) + device];
  }

  /// The relaxed cost of the unplaced ops that no slot accounts for.
  double unclaimedUs() const { return rootsUs; }

  /// Lists of slots, each ended by `noSlot`. Take the highest position in each list, and then the
  /// least of those: no unplaced op can have a lower position.
  llvm::ArrayRef<int> positionBounds() const { return boundLists; }

private:
  int open(int tensor);
  void close(int slot, llvm::SmallVectorImpl<int> &closed);
  void changeEdge(int slot, int producer, int tensor, int sign);
  void passOutputs(int op);
  void passInputs(int op);
  void listSuccessorSlots(int op, llvm::SmallVectorImpl<int> &list) const;
  void updatePositionBounds(int op);

  const Topology &topology;
  const Graph &graph;
  const Relaxation &relaxation;
  int devices;
  std::vector<Slot> table;
  std::vector<SlotCosts> slotCosts;
  size_t width = 0;
  /// All slots before this one are live.
  int firstFree = 0;
  std::vector<int> slotOfOp;
  std::vector<int> slotOfTensor;
  /// For each op, the ops that name it in `after`.
  std::vector<Topology::List> followers;
  std::vector<size_t> successorsLeft;
  /// The unplaced ops whose successors are all placed, and the index of each in that list.
  std::vector<int> ready;
  std::vector<size_t> placeInReady;
  size_t sinksLeft = 0;
  double rootsUs;
  llvm::SmallVector<int> boundLists;
  Step step;
};

} // namespace tac::search
