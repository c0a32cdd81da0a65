#pragma once

#include "partitioner/search/frontier.h"
#include "partitioner/search/limit_words.h"

namespace tac::search {

/// What one step of the sweep works with. The frontier has already moved past the op.
struct StepContext {
  const Problem &problem;
  const Topology &topology;
  const Relaxation &relaxation;
  const Frontier &frontier;
  const LimitWords &limits;
  /// How often the graph counts.
  double weight;
  /// The relaxed cost of the graphs still to come.
  double laterGraphsUs;
};

/// Places one op in every way that each state of a layer allows.
///
/// An upload is charged when a stage first reads the tensor, and given back if the producer joins
/// that stage. A download is charged with the producer, when all readers are known.
class Expansion {
public:
  /// Successors that cannot end below `ceiling` are left out, and equal ones merged. Returns a
  /// lower bound on the plans that were lost because a window was full; infinite if none was.
  double run(const StepContext &stepContext, const Frontier::Step &nextStep, const Layer &source,
             double ceiling, Layer &target);

private:
  struct Draft;

  void place(const State &parent, Choice choice, int position);
  void insertStage(Draft &draft, Choice choice) const;
  double pay(Draft &draft, Choice choice, int position) const;
  void normalize(Draft &draft, int slot) const;
  bool retire(Draft &draft, Choice &choice, bool &wasForced) const;
  double remainingUs(const Draft &draft) const;
  double sharedTensorRemainingUs(const Draft &draft, int slot) const;
  void store(const Draft &draft, State state);

  const StepContext *context = nullptr;
  const Frontier::Step *step = nullptr;
  const Layer *from = nullptr;
  Layer *to = nullptr;
  double ceilingUs = 0;
  double lostUs = 0;
  std::vector<Word> limitScratch;
  /// Open addressing over `to->states`; 0 is empty, else the index plus one.
  std::vector<uint32_t> table;
};

} // namespace tac::search
