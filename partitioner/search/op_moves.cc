#include "partitioner/search/op_moves.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

constexpr size_t triesPerOp = 3;
constexpr size_t mostInCluster = 48;
constexpr size_t mostPushed = 128;
/// How far a pushed op looks for a position that takes it.
constexpr int mostSkipped = 8;

/// A schedule as a position for each op: partition k is at 2k + 1, and host work at the even
/// positions between. No op has a lower position than an op that it needs.
class Positions {
public:
  Positions(const MoveContext &context, const WeightedGraph &weighted, const Schedule &schedule)
      : context(context), topology(*weighted.topology), graph(*topology.graph),
        weight(weighted.weight), positions(graph.ops.size()), contents(1) {
    for (const Partition &partition : schedule) {
      if (partition.device != host)
        contents.push_back({partition.device});
      for (const int op : partition.ops) {
        positions[op] = count() - 1;
        enter(op, contents.back(), 1);
      }
      if (partition.device != host)
        contents.emplace_back();
    }
  }

  int count() const { return static_cast<int>(contents.size()); }
  int of(int op) const { return positions[op]; }
  size_t sizeAt(int position) const { return contents[position].size; }

  bool takes(int position, int op) const {
    if (position < 0 || position >= count())
      return false;
    const Content &content = contents[position];
    return graph.ops[op].runsOn(content.device) &&
           (content.grouped == 0 ||
            graph.ops[op].groupOn(content.device).value_or(content.group) == content.group);
  }

  /// The latency that all moves so far have added, plus the penalty.
  double scoreUs() const { return addedUs + context.excess.penaltyUs(); }

  void move(int op, int to) {
    history.push_back({op, positions[op], addedUs});
    if (positions[op] % 2 == 1 || to % 2 == 1)
      addedUs += weight * (usAt(op, to) - usAt(op, positions[op]));
    place(op, to);
  }

  size_t moveCount() const { return history.size(); }
  void undoTo(size_t moves) {
    for (; history.size() > moves; history.pop_back()) {
      place(history.back().op, history.back().from);
      addedUs = history.back().addedUs;
    }
  }

  Schedule schedule() const {
    Schedule slots(contents.size());
    for (const int op : topology.order) {
      slots[positions[op]].device = contents[positions[op]].device;
      slots[positions[op]].ops.push_back(op);
    }
    std::erase_if(slots, [](const Partition &partition) { return partition.ops.empty(); });
    return slots;
  }

private:
  struct Content {
    int device = host;
    size_t size = 0;
    /// How many of the ops have a group, and which.
    int grouped = 0;
    int32_t group = 0;
  };
  struct Move {
    int op;
    int from;
    double addedUs;
  };

  void enter(int op, Content &content, int change) const {
    content.size += change;
    if (const std::optional<int32_t> group = graph.ops[op].groupOn(content.device)) {
      content.grouped += change;
      content.group = *group;
    }
  }

  void place(int op, int to) {
    for (const auto &[position, change] : {std::pair(positions[op], -1), std::pair(to, 1)}) {
      Content &content = contents[position];
      context.excess.countOp(graph.ops[op], content.device, change);
      context.excess.resizePartition(content.device, content.size, content.size + change);
      enter(op, content, change);
    }
    positions[op] = to;
    context.steps += 2;
  }

  /// Whether a reader of the tensor other than `op` is at the position, and whether one is not.
  std::pair<bool, bool> readersAt(int tensor, int position, int op) const {
    bool isInside = false;
    bool isOutside = topology.isOutput[tensor];
    for (const int reader : topology.consumers[tensor])
      if (reader != op)
        (positions[reader] == position ? isInside : isOutside) = true;
    context.steps += 1 + (topology.consumers[tensor].size() / 8);
    return {isInside, isOutside};
  }

  /// The latency with `op` at the position, but for terms that are the same wherever it is.
  double usAt(int op, int position) const {
    const int device = contents[position].device;
    double us = *graph.ops[op].costUs[device];
    if (device == host)
      return us;
    if (contents[position].size == (positions[op] == position ? 1U : 0U))
      us += context.problem.devices[device].launchUs;
    for (const int tensor : graph.ops[op].inputs) {
      const auto [isInside, isOutside] = readersAt(tensor, position, op);
      const int producer = topology.producer[tensor];
      if (producer >= 0 && positions[producer] == position)
        us -= isOutside ? 0 : graph.tensors[tensor].downloadUs[device];
      else
        us += isInside ? 0 : graph.tensors[tensor].uploadUs[device];
    }
    for (const int tensor : graph.ops[op].outputs) {
      const auto [isInside, isOutside] = readersAt(tensor, position, op);
      us += isOutside ? graph.tensors[tensor].downloadUs[device] : 0;
      us -= isInside ? graph.tensors[tensor].uploadUs[device] : 0;
    }
    return us;
  }

  const MoveContext &context;
  const Topology &topology;
  const Graph &graph;
  double weight;
  std::vector<int> positions;
  std::vector<Content> contents;
  std::vector<Move> history;
  double addedUs = 0;
};

class Annealing {
public:
  Annealing(const MoveContext &context, const WeightedGraph &graph, const Schedule &schedule)
      : context(context), random(context.random), topology(*graph.topology),
        positions(context, graph, schedule) {}

  void run(llvm::ArrayRef<int> ops, double temperatureUs) {
    size_t best = positions.moveCount();
    double bestUs = positions.scoreUs();
    const size_t tries = triesPerOp * ops.size();
    for (size_t left = tries; left > 0; --left) {
      ++context.steps;
      const int op = random.among(ops);
      const int to = targetFor(op);
      if (to == positions.of(op) || !positions.takes(to, op))
        continue;
      const double cooling = static_cast<double>(left) / static_cast<double>(tries);
      tryCluster(op, to, ops, temperatureUs * cooling * random.share());
      if (const double us = positions.scoreUs(); us <= bestUs)
        std::tie(best, bestUs) = std::pair(positions.moveCount(), us);
    }
    positions.undoTo(best);
  }

  Schedule schedule() const { return positions.schedule(); }

private:
  /// Mostly the position of an op that shares a tensor with `op`.
  int targetFor(int op) {
    const Op &own = topology.graph->ops[op];
    const size_t kind = random.below(16);
    if (kind < 6 && !topology.predecessors[op].empty())
      return positions.of(random.among(topology.predecessors[op]));
    if (kind < 12 && !topology.successors[op].empty())
      return positions.of(random.among(topology.successors[op]));
    if (kind < 14 && !own.inputs.empty())
      return positions.of(random.among(topology.consumers[random.among(own.inputs)]));
    const auto distance = static_cast<int>(random.scaleUpTo(positions.count()));
    return positions.of(op) + (random.oneIn(2) ? distance : -distance);
  }

  /// Moves `op` and then its neighbours from the same position, and keeps the best of those steps
  /// if that adds no more than `allowedUs`. Now and then, all its partition's `ops` follow.
  void tryCluster(int op, int to, llvm::ArrayRef<int> ops, double allowedUs) {
    const int from = positions.of(op);
    size_t best = positions.moveCount();
    double bestUs = positions.scoreUs() + allowedUs;
    size_t left = random.oneIn(2) ? 1 : random.scaleUpTo(mostInCluster);
    candidates.clear();
    if (from % 2 == 1 && random.oneIn(4 + positions.sizeAt(from))) {
      llvm::copy_if(ops, std::back_inserter(candidates),
                    [&](int other) { return positions.of(other) == from; });
      context.steps += ops.size() / 8;
      left = candidates.size();
    }
    candidates.push_back(op);
    pushesLeft = left + random.scaleUpTo(mostPushed);
    joinsPushers = random.oneIn(2);
    while (left > 0 && !candidates.empty()) {
      const int next = candidates.back();
      candidates.pop_back();
      if (positions.of(next) != from || !positions.takes(to, next))
        continue;
      if (!moveAndPush(next, to))
        break;
      if (const double us = positions.scoreUs(); us <= bestUs)
        std::tie(best, bestUs) = std::pair(positions.moveCount(), us);
      if (--left > 0)
        addNeighbours(next, from);
    }
    positions.undoTo(best);
  }

  void addNeighbours(int op, int position) {
    for (const Topology::List *list : {&topology.predecessors[op], &topology.successors[op]}) {
      context.steps += 1 + (list->size() / 8);
      for (const int other : *list)
        if (positions.of(other) == position) {
          candidates.push_back(other);
          if (random.oneIn(2))
            std::swap(candidates.back(), candidates[random.below(candidates.size())]);
        }
    }
  }

  /// Returns false, with the order left broken, if too many ops are in the way or one has no place.
  bool moveAndPush(int op, int to) {
    const int direction = to > positions.of(op) ? 1 : -1;
    const std::vector<Topology::List> &ahead =
        direction > 0 ? topology.successors : topology.predecessors;
    positions.move(op, to);
    for (pushers.assign(1, op); !pushers.empty();) {
      const int pusher = pushers.back();
      pushers.pop_back();
      const int least = positions.of(pusher);
      context.steps += 1 + (ahead[pusher].size() / 8);
      for (const int other : ahead[pusher]) {
        if ((positions.of(other) - least) * direction >= 0)
          continue;
        const bool staysOnHost = !joinsPushers && positions.of(other) % 2 == 0 && least % 2 == 1;
        int position = least + (staysOnHost ? direction : 0);
        while (!positions.takes(position, other) && std::abs(position - least) < mostSkipped)
          position += direction;
        if (pushesLeft == 0 || !positions.takes(position, other))
          return false;
        --pushesLeft;
        positions.move(other, position);
        pushers.push_back(other);
      }
    }
    return true;
  }

  const MoveContext &context;
  Random &random;
  const Topology &topology;
  Positions positions;
  std::vector<int> candidates;
  std::vector<int> pushers;
  size_t pushesLeft = 0;
  /// Whether a host op that is pushed joins the partition of the op that pushes it.
  bool joinsPushers = false;
};

} // namespace

void moveOps(const MoveContext &context, const WeightedGraph &graph, double temperatureUs,
             Schedule &schedule) {
  Annealing annealing(context, graph, schedule);
  std::vector<int> ops;
  size_t stretch = 16 * context.random.scaleUpTo(32);
  for (const Partition &partition : schedule) {
    llvm::append_range(ops, partition.ops);
    if (ops.size() < stretch && &partition != &schedule.back())
      continue;
    annealing.run(ops, temperatureUs);
    ops.clear();
  }
  schedule = annealing.schedule();
  context.steps += 2 * graph.topology->opCount();
}

} // namespace tac::search
