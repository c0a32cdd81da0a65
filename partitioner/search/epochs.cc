#include "partitioner/search/epochs.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::search {
namespace {

/// The path that most often steps from an op that can run to an unused one that cannot. Of several,
/// the longest.
std::vector<int> mostInterruptedPath(const Topology &topology, const std::vector<bool> &canRun,
                                     const std::vector<bool> &isUsed) {
  std::vector<std::pair<int, int>> scores(topology.opCount());
  std::vector<int> previous(topology.opCount(), -1);
  for (const int op : topology.order)
    for (const int earlier : topology.predecessors[op]) {
      const bool interrupts = canRun[earlier] && !canRun[op] && !isUsed[op];
      const std::pair score(scores[earlier].first + (interrupts ? 1 : 0),
                            scores[earlier].second + 1);
      if (score > scores[op])
        std::tie(scores[op], previous[op]) = std::tie(score, earlier);
    }
  std::vector<int> path;
  if (!scores.empty())
    for (auto op = static_cast<int>(llvm::max_element(scores) - scores.begin()); op >= 0;
         op = previous[op])
      path.push_back(op);
  std::ranges::reverse(path);
  return path;
}

Epochs epochsAlong(const Topology &topology, const std::vector<bool> &canRun,
                   std::vector<int> path) {
  Epochs epochs{.path = std::move(path)};
  std::vector<Epochs::Range> &ranges = epochs.ranges;
  ranges.assign(topology.opCount(), {0, INT_MAX});
  // An interruption's range is reversed: what follows it starts an epoch after what precedes it.
  for (const int op : epochs.path)
    if (!canRun[op]) {
      ranges[op] = {epochs.count, epochs.count - 1};
      ++epochs.count;
    }
  for (const int op : topology.order)
    for (const int earlier : topology.predecessors[op])
      ranges[op].first = std::max(ranges[op].first, ranges[earlier].first);
  for (const int op : llvm::reverse(topology.order)) {
    ranges[op].last = std::min(ranges[op].last, epochs.count - 1);
    for (const int later : topology.successors[op])
      ranges[op].last = std::min(ranges[op].last, ranges[later].last);
  }
  return epochs;
}

} // namespace

std::vector<Epochs> findEpochs(const Topology &topology, const std::vector<bool> &canRun,
                               size_t mostPaths) {
  std::vector<Epochs> found;
  std::vector<bool> isUsed(topology.opCount());
  while (found.size() < mostPaths) {
    std::vector<int> path = mostInterruptedPath(topology, canRun, isUsed);
    if (!found.empty() && llvm::all_of(path, [&](int op) { return canRun[op] || isUsed[op]; }))
      break;
    for (const int op : path)
      isUsed[op] = true;
    found.push_back(epochsAlong(topology, canRun, std::move(path)));
  }
  return found;
}

} // namespace tac::search
