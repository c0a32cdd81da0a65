#include "partitioner/search/beam_search.h"

#include "partitioner/search/pruning.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <cmath>
#include <deque>

namespace tac::search {
namespace {

constexpr size_t leastWidth = 4;
constexpr size_t wideFrontier = 64;

/// Records the parent of each state of each step, and the choice that led from it.
class Backpointers {
public:
  void record(const Layer &layer) {
    starts.push_back(links.size());
    for (const State &state : layer.states)
      links.push_back({state.parent, state.choice});
  }

  /// The choices that led to a state of the last step, in the order in which they were made.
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

Schedule replay(const SearchGraph &graph, llvm::ArrayRef<Choice> choices) {
  // Partitions are numbered as they open. They close in reverse running order.
  std::vector<int> deviceOf;
  std::vector<int> open;
  std::vector<int> closed;
  Assignment assignment{.partitionOfOp = std::vector(choices.size(), Assignment::onHost)};
  for (const auto [op, choice] : llvm::zip(graph.order, choices)) {
    if (choice.isNew) {
      open.insert(open.begin() + choice.partition, static_cast<int>(deviceOf.size()));
      deviceOf.push_back(choice.device);
    }
    if (choice.device != host)
      assignment.partitionOfOp[op] = open[choice.partition];
    closed.insert(closed.end(), open.begin(), open.begin() + choice.closed);
    open.erase(open.begin(), open.begin() + choice.closed);
  }
  llvm::append_range(closed, open);

  std::vector<int> rankOf(deviceOf.size());
  for (const int partition : llvm::reverse(closed)) {
    rankOf[partition] = static_cast<int>(assignment.deviceOfPartition.size());
    assignment.deviceOfPartition.push_back(deviceOf[partition]);
  }
  for (int &partition : assignment.partitionOfOp)
    partition = partition == Assignment::onHost ? partition : rankOf[partition];
  return scheduleOf(graph.topology, assignment);
}

class BeamSearch {
public:
  BeamSearch(const Problem &problem, llvm::ArrayRef<SearchGraph> graphs, const BeamOptions &options)
      : problem(problem), graphs(graphs), options(options),
        limits(problem,
               llvm::map_to_vector(graphs, [](const SearchGraph &g) { return g.topology.graph; }),
               options.enforceLimits),
        layer{.limitWords = limits.size(),
              .states = {State()},
              .words = std::vector<Word>(limits.size())} {}

  BeamResult run() {
    double laterUs = 0;
    for (const SearchGraph &graph : graphs)
      laterUs += graph.weight * graph.relaxation.totalUs();
    for (const SearchGraph &graph : graphs) {
      laterUs -= graph.weight * graph.relaxation.totalUs();
      if (!searchGraph(graph, laterUs))
        return {.work = work()};
    }

    BeamResult result{.lowerBoundUs = std::min(options.upperBoundUs, lostUs),
                      .work = work(),
                      .wasTruncated = pruning.hasTruncated()};
    for (const State &state : layer.states)
      result.lowerBoundUs = std::min(result.lowerBoundUs, state.boundUs);
    if (layer.states.empty())
      return result;

    const auto best = std::ranges::min_element(layer.states, {}, &State::costUs);
    const std::vector<Choice> choices = backpointers.choicesTo(best - layer.states.begin());
    llvm::ArrayRef<Choice> rest = choices;
    Schedules &schedules = result.schedules.emplace();
    for (const SearchGraph &graph : graphs) {
      schedules.push_back(replay(graph, rest.take_front(graph.order.size())));
      rest = rest.drop_front(graph.order.size());
    }
    return result;
  }

private:
  uint64_t work() const { return stepWork + pruning.comparisons(); }

  /// Returns false if the search was cancelled, or gave up.
  bool searchGraph(const SearchGraph &graph, double laterUs) {
    Frontier frontier(problem, graph.topology, graph.relaxation);
    const StepContext context{problem, graph.topology, graph.relaxation, frontier,
                              limits,  options.prices, graph.weight,     laterUs};
    for (const int op : graph.order) {
      if (layer.states.empty())
        return true;
      if ((options.isCancelled && options.isCancelled()) ||
          (work() >= options.mostWork && layer.slotCount >= wideFrontier))
        return false;
      const Frontier::Step &step = frontier.advance(op);
      limits.advance(*step.op);
      lostUs = std::min(lostUs, expansion.run(context, step, layer, options.upperBoundUs, next));
      std::swap(layer, next);
      stepWork += (next.states.size() + layer.states.size()) * (4 + layer.slotCount);
      const size_t width = work() < options.mostWork ? options.width : leastWidth;
      lostUs = std::min(lostUs, pruning.run(context, width, layer));
      backpointers.record(layer);
    }
    return true;
  }

  const Problem &problem;
  llvm::ArrayRef<SearchGraph> graphs;
  const BeamOptions &options;
  LimitEncoding limits;
  Layer layer;
  Layer next;
  Expansion expansion;
  Pruning pruning;
  Backpointers backpointers;
  double lostUs = INFINITY;
  uint64_t stepWork = 0;
};

} // namespace

BeamResult beamSearch(const Problem &problem, llvm::ArrayRef<SearchGraph> graphs,
                      const BeamOptions &options) {
  return BeamSearch(problem, graphs, options).run();
}

} // namespace tac::search
