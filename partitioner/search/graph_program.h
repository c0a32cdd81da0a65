#pragma once

#include "partitioner/search/epochs.h"
#include "partitioner/search/linear_program.h"
#include "partitioner/search/weighted_graph.h"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace tac::search {

/// Adds the variables and rows of one graph to a linear program. Every valid schedule gives a
/// solution that costs no more than its latency.
class GraphProgram {
public:
  /// Adds the ops and the transfers.
  GraphProgram(const Problem &problem, const WeightedGraph &weighted, size_t mostPaths,
               LinearProgram &program);

  /// Returns the number of the device's partitions.
  Sum addLaunches(int device);

  /// The share of the op that runs on an accelerator.
  Sum shareOf(int op, int device) const { return sumOf(views[device].front().places[op]); }

  /// By op, the device with the largest share of it in a solution.
  std::vector<int> likeliestDevices(llvm::ArrayRef<double> values) const;

  bool hasMorePaths() const { return wasPathLeftOut; }

private:
  /// The share of an op that runs in some epochs. An op has a place for its first epoch, one for
  /// its last, and one for all between, which keeps the program's size linear.
  struct Place {
    Epochs::Range range;
    Sum share;
  };
  using Places = std::vector<Place>;

  /// One device's partitions, as the epochs of one path tell them apart.
  struct View {
    Epochs epochs;
    /// By op.
    std::vector<Places> places;
  };

  /// A number of partitions, and the part of it in each epoch.
  struct Count {
    Sum total;
    double most = 0;
    std::map<int, int> variableOfEpoch;
  };

  static Sum sumOf(llvm::ArrayRef<Place> places);
  static Places placesIn(Epochs::Range range);

  void addOp(int op);
  Sum shareBeside(const View &view, int device, int op, int other, Epochs::Range range) const;
  bool separates(const View &view, int tensor) const;
  Count countPartitions(llvm::ArrayRef<Place> demands, double us);
  Count countUploads(const View &view, int tensor, int device, double us);
  Count countDownloads(const View &view, int tensor, int device, double us);
  void addPositivePart(const Sum &share, double us, Count &count);
  Sum chargeLargest(llvm::ArrayRef<Count> counts, double us);
  int entryTo(int op, int before, int device, double us);
  bool addLink(int tensor, int device);
  void addTransfers(int tensor, int device);
  void addRuns(const View &view, int device, double launchUs, Count &count);
  void addMinOps(llvm::ArrayRef<Place> demands, double minOps, const Count &count, double launchUs);

  const Problem &problem;
  const Topology &topology;
  const Graph &graph;
  double weight;
  LinearProgram &program;
  /// By device and path. The host has none.
  std::vector<std::vector<View>> views;
  llvm::DenseMap<std::tuple<int, int, int>, int> entries;
  bool wasPathLeftOut = false;
};

} // namespace tac::search
