#pragma once

#include "runtime/interpreter_abi.h"

#include <deque>

namespace tac::runtime {

/// Times each node that a model runs, by exchanging the node's `invoke`. LiteRT's own profiler
/// counts whole microseconds, and gave wrong outputs for a model with two GPU partitions.
class NodeTimer {
public:
  struct Entry {
    int subgraph = 0;
    /// The operators that the node stands for.
    std::vector<int> operators;
    abi::Invoke invoke = nullptr;
    /// For the run in hand, without the nodes of the bodies that this one calls.
    double us = 0;
    size_t calls = 0;
    /// For each earlier run, the time of one call.
    std::vector<double> samples;
    size_t callsPerRun = 0;
  };

  /// Call this after each delegate has been applied. The timer must outlive the model.
  void watch(abi::Context *context, int subgraph);

  /// A GPU finishes its work when the outputs are read, so that wait counts for the last node.
  void finishRun(double waitUs);

  std::deque<Entry> entries;
};

} // namespace tac::runtime
