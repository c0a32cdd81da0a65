#include "partitioner/search/sweep.h"

#include "partitioner/search/pruning.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <cmath>
#include <deque>

namespace tac::search {
namespace {

constexpr size_t leastWidth = 4;

/// How each state of each step was reached.
class Trail {
public:
  void record(const Layer &layer) {
    starts.push_back(links.size());
    for (const State &state : layer.states)
      links.push_back({state.parent, state.choice});
  }

  /// The choices that led to a state of the last step, the first step's first.
  std::vector<Choice> choicesTo(size_t state) const {
    std::vector<Choice> choices(starts.size());
    for (size_t step = starts.size(); step-- > 0;) {
      const Link &link = links[starts[step] + state];
      choices[step] = link.choice;
      state = link.parent;
    }
    return choices;
  }

private:
  struct Link {
    uint32_t parent;
    Choice choice;
  };
  std::deque<Link> links;
  std::vector<size_t> starts;
};

Schedule replay(const SweptGraph &graph, llvm::ArrayRef<Choice> choices) {
  // Stages are numbered as they open, and retire from the last to run to the first.
  std::vector<int> deviceOf;
  std::vector<int> window;
  std::vector<int> retired;
  Staging staging{.stageOfOp = std::vector(choices.size(), Staging::onHost)};
  for (const auto [op, choice] : llvm::zip(graph.order, choices)) {
    if (choice.isNew) {
      window.insert(window.begin() + choice.stage, static_cast<int>(deviceOf.size()));
      deviceOf.push_back(choice.device);
    }
    if (choice.device != host)
      staging.stageOfOp[op] = window[choice.stage];
    retired.insert(retired.end(), window.begin(), window.begin() + choice.retired);
    window.erase(window.begin(), window.begin() + choice.retired);
  }
  llvm::append_range(retired, window);

  std::vector<int> turnOf(deviceOf.size());
  for (const int stage : llvm::reverse(retired)) {
    turnOf[stage] = static_cast<int>(staging.deviceOfStage.size());
    staging.deviceOfStage.push_back(deviceOf[stage]);
  }
  for (int &stage : staging.stageOfOp)
    stage = stage == Staging::onHost ? stage : turnOf[stage];
  return scheduleOf(graph.topology, staging);
}

class Sweeper {
public:
  Sweeper(const Problem &problem, llvm::ArrayRef<SweptGraph> graphs, const SweepOptions &options)
      : problem(problem), graphs(graphs), options(options),
        limits(problem,
               llvm::map_to_vector(graphs, [](const SweptGraph &g) { return g.topology.graph; }),
               options.enforceLimits),
        layer{.limitWords = limits.size(),
              .states = {State()},
              .words = std::vector<Word>(limits.size())} {}

  SweepResult run() {
    double laterUs = 0;
    for (const SweptGraph &graph : graphs)
      laterUs += graph.weight * graph.relaxation.totalUs();
    for (const SweptGraph &graph : graphs) {
      laterUs -= graph.weight * graph.relaxation.totalUs();
      if (!sweepGraph(graph, laterUs))
        return {};
    }

    SweepResult result{.lowerBoundUs = std::min(options.ceilingUs, lostUs),
                       .work = work(),
                       .wasTruncated = pruning.hasTruncated()};
    for (const State &state : layer.states)
      result.lowerBoundUs = std::min(result.lowerBoundUs, state.boundUs);
    if (!arePricesExact)
      result.lowerBoundUs = 0;
    if (layer.states.empty())
      return result;

    const auto best = std::ranges::min_element(layer.states, {}, &State::costUs);
    const std::vector<Choice> choices = trail.choicesTo(best - layer.states.begin());
    llvm::ArrayRef<Choice> rest = choices;
    Schedules &schedules = result.schedules.emplace();
    for (const SweptGraph &graph : graphs) {
      schedules.push_back(replay(graph, rest.take_front(graph.order.size())));
      rest = rest.drop_front(graph.order.size());
    }
    return result;
  }

private:
  uint64_t work() const { return stepWork + pruning.comparisons(); }

  /// False if cancelled.
  bool sweepGraph(const SweptGraph &graph, double laterUs) {
    Frontier frontier(problem, graph.topology, graph.relaxation);
    const StepContext context{problem, graph.topology, graph.relaxation, frontier,
                              limits,  graph.weight,   laterUs};
    for (const int op : graph.order) {
      if (layer.states.empty())
        return true;
      if (options.isCancelled && options.isCancelled())
        return false;
      const Frontier::Step &step = frontier.advance(op);
      limits.advance(*step.op);
      arePricesExact &= !frontier.hasOverflowed();
      lostUs = std::min(lostUs, expansion.run(context, step, layer,
                                              arePricesExact ? options.ceilingUs : INFINITY, next));
      std::swap(layer, next);
      stepWork += (next.states.size() + layer.states.size()) * (4 + layer.slotCount);
      const size_t width = work() < options.mostWork ? options.width : leastWidth;
      lostUs = std::min(lostUs, pruning.run(context, width, layer));
      trail.record(layer);
    }
    return true;
  }

  const Problem &problem;
  llvm::ArrayRef<SweptGraph> graphs;
  const SweepOptions &options;
  LimitWords limits;
  Layer layer;
  Layer next;
  Expansion expansion;
  Pruning pruning;
  Trail trail;
  double lostUs = INFINITY;
  bool arePricesExact = true;
  uint64_t stepWork = 0;
};

} // namespace

SweepResult sweep(const Problem &problem, llvm::ArrayRef<SweptGraph> graphs,
                  const SweepOptions &options) {
  return Sweeper(problem, graphs, options).run();
}

} // namespace tac::search
