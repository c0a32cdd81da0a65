#pragma once

// The placement problem and its plan as plain data. proto/tac/v1/problem.proto and plan.proto
// define the fields, and docs/search.md the latency of a plan.

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tac::search {

/// Devices are numbered in order of preference, after the host.
constexpr int host = 0;
constexpr int mostDevices = 32;

template <typename T>
using PerDevice = llvm::SmallVector<T, 3>;

/// Sorts a list of indices and leaves each once.
template <typename List>
void dropRepeats(List &list) {
  std::ranges::sort(list);
  list.erase(std::ranges::unique(list).begin(), list.end());
}

struct Device {
  std::string name;
  double launchUs = 0;
  std::optional<uint32_t> maxPartitions;
  uint32_t minOps = 0;
  std::optional<uint64_t> memoryBytes;
  uint32_t delegateMaxPartitions = 1;
  uint32_t delegateMinOps = 0;
  bool delegateAllowsDynamicTensors = false;
};

struct Tensor {
  /// Both are 0 for the host.
  PerDevice<double> uploadUs;
  PerDevice<double> downloadUs;
  /// For calibration. The search ignores it.
  double bytes = 0;
};

struct Op {
  bool runsOn(int device) const { return costUs[device].has_value(); }
  bool needsRewriteOn(int device) const { return ((rewrittenOn >> device) & 1U) != 0; }
  bool isEstimatedOn(int device) const { return ((estimatedOn >> device) & 1U) != 0; }
  bool runsAsItIsOn(int device) const { return runsOn(device) && !needsRewriteOn(device); }
  std::optional<int32_t> groupOn(int device) const {
    return group.empty() || device == host ? std::nullopt : group[device];
  }
  bool failsOn(int device) const { return ((failingOn >> device) & 1U) != 0; }
  bool blocks(int device) const { return ((blocking >> device) & 1U) != 0; }
  bool isWrongOn(int device) const { return !wrongUs.empty() && wrongUs[device].has_value(); }
  bool isClaimedBy(int device) const {
    return runsAsItIsOn(device) || failsOn(device) || isWrongOn(device);
  }

  void keepOff(int device) {
    costUs[device].reset();
    failingOn &= ~(1U << device);
    if (!wrongUs.empty())
      wrongUs[device].reset();
  }
  void keepOnHost() {
    for (int device = host + 1; std::cmp_less(device, costUs.size()); ++device)
      keepOff(device);
  }

  /// None of these lists repeats an entry.
  llvm::SmallVector<int, 2> inputs;
  llvm::SmallVector<int, 2> outputs;
  llvm::SmallVector<int, 2> after;
  llvm::SmallVector<int, 2> weights;
  PerDevice<std::optional<double>> costUs;
  /// Empty if the op has no group on any device.
  llvm::SmallVector<std::optional<int32_t>, 0> group;
  /// One bit for each device on which the op needs a rewrite. Its cost there is that of the
  /// rewrite.
  uint32_t rewrittenOn = 0;
  /// A bit for each device whose cost comes from estimated coefficients. The search ignores it.
  uint32_t estimatedOn = 0;
  /// What the op computes is unknown, so its costs are guesses. The search ignores it.
  bool hasUnknownWork = false;

  // The rest describes stock delegates, and only their baselines read it.
  /// A bit for each device whose delegate claims the op, and then fails to load.
  uint32_t failingOn = 0;
  /// A bit for each device whose delegate fails on any model that has the op.
  uint32_t blocking = 0;
  /// The cost where a delegate runs the op and gives wrong values. Empty if none does.
  llvm::SmallVector<std::optional<double>, 0> wrongUs;
};

struct Graph {
  std::string name;
  std::vector<Tensor> tensors;
  /// In any order.
  std::vector<Op> ops;
  std::vector<int> outputs;
  double runs = 1;
  bool hasDynamicTensors = false;
};

struct Problem {
  int deviceCount() const { return static_cast<int>(devices.size()); }

  std::vector<Device> devices;
  std::vector<Graph> graphs;
  std::vector<uint64_t> weightBytes;
};

struct Partition {
  int device = host;
  std::vector<int> ops;
  bool operator==(const Partition &) const = default;
};

/// The partitions of one graph, in running order.
using Schedule = std::vector<Partition>;

struct GraphPlan {
  Schedule partitions;
  double predictedUs = 0;
  double lowerBoundUs = 0;
  bool optimal = false;
};

struct Plan {
  std::vector<GraphPlan> graphs;
  /// Over all graphs, each counted as often as it runs.
  double predictedUs = 0;
  double lowerBoundUs = 0;
  bool optimal = false;
};

} // namespace tac::search
