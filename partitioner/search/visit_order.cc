#include "partitioner/search/visit_order.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

/// By op, the length of the longest path that ends (`before`) or starts (`after`) at it.
struct Depths {
  explicit Depths(const Topology &topology) : before(topology.opCount()), after(before) {
    for (const int op : topology.order)
      for (const int earlier : topology.predecessors[op])
        before[op] = std::max(before[op], before[earlier] + 1);
    for (const int op : llvm::reverse(topology.order))
      for (const int later : topology.successors[op])
        after[op] = std::max(after[op], after[later] + 1);
  }

  std::vector<int> before;
  std::vector<int> after;
};

/// Follows the longest path of the graph back from its end, and visits each side branch just before
/// the op on that path that feeds it. A tree of ops that depends only on the inputs is visited
/// right after its consumer.
class LongestPathWalk {
public:
  LongestPathWalk(const Topology &topology, const Depths &depths)
      : topology(topology), depths(depths), isVisited(topology.opCount()), isTree(isVisited) {
    for (const int op : topology.order)
      isTree[op] = topology.successors[op].size() == 1 &&
                   llvm::all_of(topology.predecessors[op], [&](int p) { return isTree[p]; });
  }

  std::vector<int> run() {
    std::vector<int> sources;
    llvm::copy_if(topology.order, std::back_inserter(sources),
                  [&](int op) { return topology.predecessors[op].empty(); });
    std::vector<std::pair<int, bool>> stack;
    const auto pushDeepestLast = [&](llvm::ArrayRef<int> ops) {
      const auto first = static_cast<ptrdiff_t>(stack.size());
      for (const int op : ops)
        if (!isVisited[op])
          stack.emplace_back(op, false);
      std::sort(stack.begin() + first, stack.end(), [&](const auto &a, const auto &b) {
        return std::pair(depths.after[a.first], a.first) <
               std::pair(depths.after[b.first], b.first);
      });
    };
    pushDeepestLast(sources);
    while (!stack.empty()) {
      const auto [op, isExpanded] = stack.back();
      if (!isVisited[op] && !isExpanded) {
        stack.back().second = true;
        pushDeepestLast(topology.successors[op]);
        continue;
      }
      stack.pop_back();
      if (!isVisited[op])
        visit(op);
    }
    return std::move(order);
  }

private:
  void visit(int op) {
    isVisited[op] = true;
    order.push_back(op);
    std::vector<int> trees;
    for (const int earlier : topology.predecessors[op])
      if (isTree[earlier] && depths.before[earlier] + 1 < depths.before[op])
        trees.push_back(earlier);
    while (!trees.empty()) {
      order.push_back(trees.back());
      trees.pop_back();
      isVisited[order.back()] = true;
      llvm::append_range(trees, topology.predecessors[order.back()]);
    }
  }

  const Topology &topology;
  const Depths &depths;
  std::vector<bool> isVisited;
  std::vector<bool> isTree;
  std::vector<int> order;
};

/// A depth-first order. It takes the op that became ready last, and among several the one with the
/// shortest path from the inputs.
std::vector<int> depthFirstOrder(const Topology &topology, const Depths &depths) {
  std::vector<size_t> waiting(topology.opCount());
  std::vector<int> ready;
  for (const int op : topology.order) {
    waiting[op] = topology.successors[op].size();
    if (waiting[op] == 0)
      ready.push_back(op);
  }
  std::ranges::stable_sort(ready, {}, [&](int op) { return depths.before[op]; });
  std::vector<int> order;
  while (!ready.empty()) {
    order.push_back(ready.back());
    ready.pop_back();
    const auto first = static_cast<ptrdiff_t>(ready.size());
    for (const int earlier : topology.predecessors[order.back()])
      if (--waiting[earlier] == 0)
        ready.push_back(earlier);
    std::sort(ready.begin() + first, ready.end(), [&](int a, int b) {
      return std::pair(depths.before[a], a) > std::pair(depths.before[b], b);
    });
  }
  return order;
}

/// Each shared tensor on the frontier, and each op with unplaced producers, about triples the
/// number of states.
double estimatedWork(const Topology &topology, llvm::ArrayRef<int> order) {
  std::vector<int> rankOf(order.size());
  for (const auto [rank, op] : llvm::enumerate(order))
    rankOf[op] = static_cast<int>(rank);
  std::vector<int> change(order.size() + 1);
  std::vector<int> lastNeeded = rankOf;
  for (const auto [tensor, readers] : llvm::enumerate(topology.consumers)) {
    const int producer = topology.producer[tensor];
    if (readers.size() == 1 && producer >= 0)
      lastNeeded[readers[0]] = std::max(lastNeeded[readers[0]], rankOf[producer]);
    if (readers.size() < 2)
      continue;
    const auto [first, last] = std::ranges::minmax(readers, {}, [&](int op) { return rankOf[op]; });
    ++change[rankOf[first]];
    --change[rankOf[producer >= 0 ? producer : last]];
  }
  for (const int op : order) {
    ++change[rankOf[op]];
    --change[lastNeeded[op]];
  }
  static const auto powers = [] {
    std::array<double, 256> table{1};
    for (size_t i = 1; i < table.size(); ++i)
      table[i] = 3 * table[i - 1];
    return table;
  }();
  double work = 0;
  int width = 0;
  for (const int step : change) {
    width += step;
    work += powers[std::min<size_t>(width, powers.size() - 1)] * width;
  }
  return work;
}

} // namespace

std::vector<int> visitOrder(const Topology &topology) {
  const Depths depths(topology);
  std::array orders = {LongestPathWalk(topology, depths).run(), depthFirstOrder(topology, depths),
                       std::vector(topology.order.rbegin(), topology.order.rend())};
  return std::move(*std::ranges::min_element(
      orders, {}, [&](const std::vector<int> &order) { return estimatedWork(topology, order); }));
}

} // namespace tac::search
