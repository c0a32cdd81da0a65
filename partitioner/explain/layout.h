#pragma once

// The shape of a plan: where each op sits, what each partition's time is made of, and what flows.

#include "partitioner/placement.h"

#include <tac/v1/explanation.pb.h>

namespace tac {

/// Where an op of a site is in the plan.
struct Seat {
  /// The op of the solved problem that stands for it.
  int unit = 0;
  int partition = 0;
  int device = search::host;
};

/// By graph, then by the site's op.
using Seats = std::vector<std::vector<Seat>>;

Seats seatsOf(const Placement &placement);

/// By the site's op, the site's ops whose results it reads.
using Producers = std::vector<llvm::SmallVector<int, 2>>;

/// Fills in all of a graph but its ops.
Producers describeLayout(const Placement &placement, size_t graph, llvm::ArrayRef<Seat> seats,
                         v1::Explanation::Graph &message);

} // namespace tac
