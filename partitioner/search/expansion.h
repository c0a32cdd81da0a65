#pragma once

#include "partitioner/search/frontier.h"
#include "partitioner/search/limit_encoding.h"

namespace tac::search {

/// What one step of the search works with. The frontier has already moved past the op.
struct StepContext {
  const Problem &problem;
  const Topology &topology;
  const Relaxation &relaxation;
  const Frontier &frontier;
  const LimitEncoding &limits;
  const LimitPrices &prices;
  /// How often the graph counts.
  double weight;
  /// The relaxed cost of the graphs still to come.
  double laterGraphsUs;
};

/// Places one op in every way that each state of a layer allows.
///
/// An upload is charged when a partition first reads the tensor, and given back if the producer
/// joins that partition. A download is charged with the producer, when all readers are known.
class Expansion {
public:
  /// Leaves out new states that cannot end below `upperBound`, and merges equal ones. Returns a
  /// lower bound on the plans that were lost because too many partitions were open, or infinity if
  /// none was lost.
  double run(const StepContext &stepContext, const Frontier::Step &nextStep, const Layer &source,
             double upperBound, Layer &target);

private:
  struct MutableState;

  void place(const State &parent, Choice choice, int position);
  void insertPartition(MutableState &child, Choice choice) const;
  double addOp(MutableState &child, Choice choice, int position) const;
  void normalize(MutableState &child, int slot) const;
  double closingRegretUs(const MutableState &child) const;
  bool closePartitions(MutableState &child, State &state);
  double remainingUs(const MutableState &child) const;
  double sharedTensorRemainingUs(const MutableState &child, int slot) const;
  void store(const MutableState &child, State state);

  const StepContext *context = nullptr;
  const Frontier::Step *step = nullptr;
  const Layer *from = nullptr;
  Layer *to = nullptr;
  double upperBoundUs = 0;
  double lostUs = 0;
  std::vector<Word> limitScratch;
  std::vector<Word> slotScratch;
  /// Open addressing over `to->states`; 0 is empty, else the index plus one.
  std::vector<uint32_t> table;
};

} // namespace tac::search
