#pragma once

// Reads the tac.v1.Plan in a model's metadata. Protobuf would be many times this library's size.

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tac::runtime {

/// Never leaves the C API.
using Error = std::runtime_error;

/// The devices that LiteRT has an accelerator for, as profiles name them.
constexpr const char *gpuDevice = "GPU";
constexpr const char *xnnpackDevice = "XNNPACK";

/// Ignores letter case.
bool sameDevice(std::string_view a, std::string_view b);

struct Partition {
  std::string device;
  /// Operators of one subgraph.
  std::vector<int> nodes;
};

struct StoredPlan {
  std::string host = "CPU";
  bool builtinHost = false;
  /// By subgraph, in running order.
  std::map<int, std::vector<Partition>> subgraphs;
};

/// Takes any bytes, and throws `Error` if they are not a plan that this release can read.
StoredPlan parseStoredPlan(std::string_view bytes);

} // namespace tac::runtime
