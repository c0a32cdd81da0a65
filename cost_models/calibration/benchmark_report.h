#pragma once

// The per-op profiles that LiteRT's benchmark_model writes, as CSV or as a binary proto.

#include "support/delegate_names.h"
#include "support/status.h"

#include <optional>
#include <vector>

namespace tac {

/// One row of the regular runs.
struct TimedNode {
  enum class Kind : std::uint8_t {
    /// An operator of the model, on the host.
    Operator,
    /// A whole partition of a delegate.
    DelegateNode,
    /// One kernel of a delegate, which stands for no one operator.
    DelegateKernel,
  };

  Kind kind = Kind::Operator;
  DeviceKind device = DeviceKind::Host;
  int subgraph = 0;
  std::string type;
  /// The names of its output tensors, between brackets.
  std::string outputs;
  /// The index of its node in the subgraph, or of its kernel in the delegate's partition. Old
  /// reports have none.
  std::optional<size_t> index;
  double usPerCall = 0;
  double calls = 1;
};

bool isBenchmarkReport(llvm::StringRef contents);

/// The rows that time computation, in running order.
absl::StatusOr<std::vector<TimedNode>> parseBenchmarkReport(llvm::StringRef contents,
                                                            llvm::StringRef fileName);

} // namespace tac
