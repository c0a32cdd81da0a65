#include "runtime/following.h"

#include <algorithm>
#include <cstdio>
#include <optional>
#include <set>
#include <utility>

#ifdef __ANDROID__
#include <android/log.h>
#endif

namespace tac::runtime {
namespace {

using Nodes = std::vector<int>;

Nodes executionPlan(abi::Context *context) {
  abi::IntArray *plan = nullptr;
  if (context->getExecutionPlan(context, &plan) != abi::ok)
    throw Error("the runtime gives no execution plan");
  const std::span<const int> nodes = abi::elements(plan);
  return {nodes.begin(), nodes.end()};
}

struct NodeView {
  NodeView(abi::Context *context, int index) {
    if (context->getNode(context, index, &node, &registration) != abi::ok)
      throw Error("the runtime has no node " + std::to_string(index));
  }
  abi::Node *node = nullptr;
  abi::Registration *registration = nullptr;
};

int subgraphOf(abi::Context *context) {
  for (int index = 0;; ++index) {
    abi::Context *other = nullptr;
    if (context->acquireSubgraph(context, index, &other) != abi::ok)
      throw Error("the runtime does not say which subgraph this is");
    // Releasing this one would take away the functions that the delegate needs.
    if (other == context)
      return index;
    context->releaseSubgraph(context, index);
  }
}

StoredPlan planOf(abi::Context *context) {
  if (!context->getMetadata || !context->acquireSubgraph || !context->releaseSubgraph)
    throw Error("this version of LiteRT does not show a delegate the model's metadata");
  const char *bytes = nullptr;
  size_t size = 0;
  if (context->getMetadata(context, "tac_plan", &bytes, &size) != abi::ok)
    throw Error("the model holds no plan");
  return parseStoredPlan({bytes, size});
}

/// The operators of a subgraph as the file has them, also those that a delegate has replaced.
class Graph {
public:
  explicit Graph(abi::Context *context) {
    for (const int index : executionPlan(context)) {
      const abi::Node &node = *NodeView(context, index).node;
      if (!node.delegate)
        open.insert(index);
      for (const int own : node.delegate ? abi::replacedNodes(node) : std::span(&index, 1))
        all.insert(own);
    }
    std::map<int, int> producers;
    for (const int index : all)
      for (const int tensor : abi::elements(NodeView(context, index).node->outputs))
        producers[tensor] = index;
    for (const int index : all) {
      const NodeView view(context, index);
      for (const int tensor : abi::elements(view.node->inputs))
        if (const auto found = producers.find(tensor); found != producers.end())
          readers[found->second].push_back(index);
      const int32_t code = view.registration->builtinCode;
      if (code == abi::dequantizeCode || code == abi::densifyCode)
        unpackers.insert(index);
    }
  }

  /// Throws unless the partitions cover this graph in an order in which they can run.
  void check(const std::vector<Partition> &partitions) {
    const auto mismatch = [](int node, const char *why) {
      return Error("the plan does not match the model: operator " + std::to_string(node) + why);
    };
    std::map<int, size_t> places;
    for (size_t place = 0; place < partitions.size(); ++place)
      for (const int node : partitions[place].nodes) {
        if (!all.contains(node))
          throw mismatch(node, " does not exist");
        if (!places.emplace(node, place).second)
          throw mismatch(node, " is planned twice");
        unpackers.erase(node);
      }
    // A plan leaves out only what is computed from constants.
    for (const auto &[node, place] : places)
      for (const int reader : readers[node]) {
        if (!places.contains(reader))
          throw mismatch(reader, " is not planned");
        if (places[reader] < place)
          throw mismatch(reader, " is planned before its input");
      }
  }

  /// Adds the nodes among `allowed` that unpack weights for `nodes`; if asked, for them alone.
  void addUnpackers(std::set<int> &nodes, const std::set<int> &allowed, bool exclusively) {
    const auto isInside = [&](int reader) { return nodes.contains(reader); };
    // Backwards, since a DEQUANTIZE may read a DENSIFY.
    for (const int node : Nodes(unpackers.rbegin(), unpackers.rend())) {
      const Nodes &own = readers[node];
      const auto inside = std::count_if(own.begin(), own.end(), isInside);
      if (allowed.contains(node) && inside > 0 &&
          (!exclusively || std::cmp_equal(inside, own.size())))
        nodes.insert(node);
    }
  }

  std::set<int> all;
  /// Those that no delegate has yet.
  std::set<int> open;
  /// The DEQUANTIZE and DENSIFY nodes that the plan leaves out.
  std::set<int> unpackers;

private:
  std::map<int, Nodes> readers;
};

/// Answers for the context while a delegate prepares.
class Interception {
public:
  Interception(abi::Context *context, Graph &graph, const std::vector<Nodes> &partitions)
      : context(context), real(*context), graph(graph), partitions(partitions),
        outer(std::exchange(active, this)) {
    std::set<int> nodes;
    for (const Nodes &partition : partitions)
      for (const int node : partition)
        if (graph.open.contains(node))
          nodes.insert(node);
    // A delegate refuses a convolution unless it sees where its weights come from.
    graph.addUnpackers(nodes, graph.open, /*exclusively=*/false);
    shown = abi::intArray(Nodes(nodes.begin(), nodes.end()));
    context->getExecutionPlan = showPlanned;
    context->previewPartitioning = previewAsOne;
    context->replaceNodes = replaceAsPlanned;
  }
  Interception(const Interception &) = delete;
  Interception &operator=(const Interception &) = delete;
  ~Interception() {
    restore();
    active = outer;
  }

private:
  void restore() {
    context->getExecutionPlan = real.getExecutionPlan;
    context->previewPartitioning = real.previewPartitioning;
    context->replaceNodes = real.replaceNodes;
  }

  static int showPlanned(abi::Context * /*context*/, abi::IntArray **plan) {
    *plan = active->shown.data();
    return abi::ok;
  }

  /// A delegate that limits its number of partitions would otherwise drop all but the largest.
  static int previewAsOne(abi::Context * /*context*/, const abi::IntArray *nodes,
                          abi::Subset **subsets, int *count) {
    Interception &self = *active;
    self.previewed = abi::intArray(abi::elements(nodes));
    self.subset = {nullptr, self.previewed.data(), &self.emptyArray, &self.emptyArray};
    *subsets = &self.subset;
    *count = abi::elements(nodes).empty() ? 0 : 1;
    return abi::ok;
  }

  static int replaceAsPlanned(abi::Context *context, abi::Registration kernel,
                              const abi::IntArray *nodes, abi::Delegate *delegate) {
    Interception &self = *active;
    const std::span<const int> listed = abi::elements(nodes);
    std::vector<std::set<int>> pieces = self.piecesOf({listed.begin(), listed.end()}, kernel);
    // The delegate's kernels are made during replacement, and must see the real graph.
    self.restore();
    int status = abi::ok;
    for (std::set<int> &piece : pieces) {
      if (status != abi::ok)
        break;
      // The runtime would make a partition of the graph's first node alone, and run it first.
      abi::IntArray *order = nullptr;
      context->getExecutionPlan(context, &order);
      const std::span<const int> current = abi::elements(order);
      if (!current.empty() && self.graph.unpackers.contains(current[0]) && self.isCut(piece))
        piece.erase(current[0]);
      status = context->replaceNodes(
          context, kernel, abi::intArray(Nodes(piece.begin(), piece.end())).data(), delegate);
    }
    context->getExecutionPlan = showPlanned;
    context->previewPartitioning = previewAsOne;
    context->replaceNodes = replaceAsPlanned;
    return status;
  }

  bool isCut(const std::set<int> &piece) const {
    abi::Subset *subsets = nullptr;
    int count = 0;
    real.previewPartitioning(context, abi::intArray(Nodes(piece.begin(), piece.end())).data(),
                             &subsets, &count);
    return count > 1;
  }

  std::vector<std::set<int>> piecesOf(const std::set<int> &accepted,
                                      const abi::Registration &kernel) {
    std::vector<std::set<int>> pieces;
    for (const Nodes &partition : partitions) {
      // Replacement takes ownership of an opaque operator, so it can be called only once.
      if (pieces.empty() || (!pieces.back().empty() && !kernel.opaqueOperator))
        pieces.emplace_back();
      for (const int node : partition)
        if (accepted.contains(node))
          pieces.back().insert(node);
    }
    if (!pieces.empty() && pieces.back().empty())
      pieces.pop_back();
    for (std::set<int> &piece : pieces)
      graph.addUnpackers(piece, accepted, /*exclusively=*/true);
    return pieces;
  }

  static inline thread_local Interception *active = nullptr;

  abi::Context *context;
  abi::Context real;
  Graph &graph;
  const std::vector<Nodes> &partitions;
  Interception *outer;
  std::vector<int> shown;
  std::vector<int> previewed;
  abi::IntArray emptyArray = 0;
  abi::Subset subset{};
};

std::vector<Nodes> partitionsOf(const std::vector<Partition> &all, const std::string &device,
                                size_t pieces) {
  std::vector<Nodes> own;
  size_t count = 0;
  for (const Partition &partition : all)
    if (sameDevice(partition.device, device)) {
      own.push_back(partition.nodes);
      count += partition.nodes.size();
    }
  if (pieces == 0)
    return own;
  const size_t most = ((count - 1) / pieces) + 1;
  std::vector<Nodes> cut;
  for (const Nodes &nodes : own)
    for (size_t index = 0; index < nodes.size(); ++index)
      (index % most == 0 ? cut.emplace_back() : cut.back()).push_back(nodes[index]);
  return cut;
}

/// Fills in what the delegate really took, which only the runtime's graph shows.
void compareWithPlan(abi::Context *context, const Graph &before, const std::vector<Nodes> &planned,
                     Report &report) {
  std::set<int> taken;
  std::set<std::set<int>> pieces;
  for (const int index : executionPlan(context)) {
    std::set<int> piece;
    for (const int node : abi::replacedNodes(*NodeView(context, index).node))
      if (before.open.contains(node) && !before.unpackers.contains(node))
        piece.insert(node);
    taken.insert(piece.begin(), piece.end());
    if (!piece.empty())
      pieces.insert(std::move(piece));
  }
  report.takenPartitions = pieces.size();
  report.plannedPartitions = planned.size();
  for (const Nodes &nodes : planned) {
    report.plannedOps += nodes.size();
    for (const int node : nodes)
      if (taken.erase(node) == 0)
        report.refused.push_back(node);
    pieces.erase({nodes.begin(), nodes.end()});
  }
  if (!taken.empty())
    report.problem = "it took operator " + std::to_string(*taken.begin()) + " against the plan";
  else if (!report.refused.empty())
    report.problem = "it refused operator " + std::to_string(report.refused.front());
  else if (!pieces.empty())
    report.problem = "its partitions are not the plan's";
}

void deliver(const Report &report, const Settings &settings) {
  if (settings.report)
    settings.report(report);
  else if (!report.isFollowed() || report.plannedOps > 0)
    log(report.text());
}

/// Reports each device that has partitions and no delegate. True if there is none.
bool checkServed(const std::vector<Partition> &partitions, std::vector<std::string> served,
                 const Report &common, const Settings &settings) {
  bool isServed = true;
  for (const Partition &partition : partitions) {
    const auto isIt = [&](const std::string &name) { return sameDevice(name, partition.device); };
    if (std::ranges::any_of(served, isIt))
      continue;
    served.push_back(partition.device);
    isServed = false;
    Report report = common;
    report.device = partition.device;
    for (const Nodes &nodes : partitionsOf(partitions, partition.device, 0)) {
      report.refused.insert(report.refused.end(), nodes.begin(), nodes.end());
      ++report.plannedPartitions;
    }
    report.plannedOps = report.refused.size();
    report.problem = "no delegate follows the plan for this device";
    deliver(report, settings);
  }
  return isServed;
}

int applyPlan(abi::Context *context, const Backend &backend, const Settings &settings) {
  Report report{.device = backend.device, .context = context};
  StoredPlan plan;
  std::optional<Graph> graph;
  try {
    plan = planOf(context);
    report.subgraph = subgraphOf(context);
    graph.emplace(context).check(plan.subgraphs[report.subgraph]);
  } catch (const Error &error) {
    report.problem = error.what();
    report.problem += settings.isStrict ? "" : ", so the delegate chooses its own ops";
    deliver(report, settings);
    return settings.isStrict ? abi::error : backend.prepare();
  }

  const std::vector<Partition> &all = plan.subgraphs[report.subgraph];
  if (std::vector<std::string> served = backend.served; !served.empty()) {
    served.push_back(plan.host);
    if (!checkServed(all, served, report, settings) && settings.isStrict)
      return abi::error;
  }
  // A subgraph with no plan, such as a composite's body, is left to the CPU as it would be anyway.
  const bool isHost =
      sameDevice(backend.device, xnnpackDevice) && (!plan.builtinHost || all.empty());
  const std::vector<Nodes> own =
      partitionsOf(all, isHost ? plan.host : backend.device, settings.pieces);
  int status = abi::ok;
  if (isHost && (settings.pieces == 0 || all.empty())) {
    status = backend.prepare();
  } else if (!own.empty()) {
    const Interception interception(context, *graph, own);
    status = backend.prepare();
  }
  if (status != abi::ok)
    return status;
  if (!isHost)
    compareWithPlan(context, *graph, own, report);
  deliver(report, settings);
  return settings.isStrict && !report.isFollowed() ? abi::error : abi::ok;
}

} // namespace

std::string Report::text() const {
  using std::to_string;
  std::string line = device + " in subgraph " + to_string(subgraph) + ": ";
  if (plannedOps > 0)
    line += "took " + to_string(plannedOps - refused.size()) + " of " + to_string(plannedOps) +
            " planned ops, in " + to_string(takenPartitions) + " of " +
            to_string(plannedPartitions) + " planned partitions" + (isFollowed() ? "" : "; ");
  return line + problem;
}

int followPlan(abi::Context *context, const Backend &backend, const Settings &settings) noexcept {
  try {
    return settings.isOff ? backend.prepare() : applyPlan(context, backend, settings);
  } catch (const std::exception &error) {
    log(error.what());
    return abi::error;
  }
}

void log(const std::string &line) {
#ifdef __ANDROID__
  __android_log_write(ANDROID_LOG_INFO, "tac", line.c_str());
#else
  std::fprintf(stderr, "tac: %s\n", line.c_str());
#endif
}

} // namespace tac::runtime
