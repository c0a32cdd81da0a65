#include "runtime/runner/node_timer.h"

#include <chrono>
#include <unordered_map>
#include <utility>

namespace tac::runtime {
namespace {

/// By the node's list of outputs, which unlike the node never moves.
std::unordered_map<const void *, NodeTimer::Entry *> &entriesByNode() {
  static std::unordered_map<const void *, NodeTimer::Entry *> entries;
  return entries;
}

NodeTimer::Entry *lastEntry = nullptr;
double nestedUs = 0;

int timedInvoke(abi::Context *context, abi::Node *node) {
  using Clock = std::chrono::steady_clock;
  NodeTimer::Entry &entry = *entriesByNode().at(node->outputs);
  const double outerUs = std::exchange(nestedUs, 0);
  const Clock::time_point start = Clock::now();
  const int status = entry.invoke(context, node);
  const double us = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  entry.us += us - nestedUs;
  ++entry.calls;
  nestedUs = outerUs + us;
  lastEntry = &entry;
  return status;
}

} // namespace

void NodeTimer::watch(abi::Context *context, int subgraph) {
  abi::IntArray *plan = nullptr;
  context->getExecutionPlan(context, &plan);
  for (const int index : abi::elements(plan)) {
    abi::Node *node = nullptr;
    abi::Registration *kernel = nullptr;
    if (context->getNode(context, index, &node, &kernel) != abi::ok || !kernel->invoke ||
        kernel->invoke == timedInvoke)
      continue;
    const std::span<const int> operators =
        node->delegate ? abi::replacedNodes(*node) : std::span(&index, 1);
    entriesByNode()[node->outputs] =
        &entries.emplace_back(Entry{subgraph,
                                    {operators.begin(), operators.end()},
                                    std::exchange(kernel->invoke, timedInvoke)});
  }
}

void NodeTimer::finishRun(double waitUs) {
  if (Entry *last = std::exchange(lastEntry, nullptr))
    last->us += waitUs;
  for (Entry &entry : entries) {
    if (entry.calls > 0)
      entry.samples.push_back(entry.us / static_cast<double>(entry.calls));
    entry.callsPerRun = std::exchange(entry.calls, 0);
    entry.us = 0;
  }
}

} // namespace tac::runtime
