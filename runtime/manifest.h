#pragma once

// A split model's manifest.json, as proto/tac/v1/manifest.proto defines it.

#include "runtime/stored_plan.h"

#include <cstdint>

namespace tac::runtime {

struct Manifest {
  struct Step {
    std::string file;
    std::string device;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
  };
  struct Tensor {
    std::string type;
    std::vector<int32_t> shape;
  };
  struct Graph {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::vector<Step> steps;
    std::vector<std::string> signatures;
    std::map<std::string, Tensor> tensors;
  };

  /// There is at least one.
  std::vector<Graph> graphs;
  bool builtinHost = false;
};

/// Takes any text. Throws `Error` unless each step's file lies beside the manifest, and each tensor
/// is written once, before it is read.
Manifest parseManifest(std::string_view text);
Manifest readManifest(const std::string &path);

/// A name from a file, in quotes and escaped, for a message.
std::string quote(const std::string &name);

} // namespace tac::runtime
