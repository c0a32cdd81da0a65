#pragma once

#include "partitioner/search/problem.h"

namespace tac::search {

/// Builds a one-graph problem on a host and a GPU. Tensor 0 is an input, and op i yields tensor i
/// + 1.
struct SmallProblem : Problem {
  SmallProblem(double launchUs, double transferUs) : transferUs(transferUs) {
    devices = {{.name = "CPU"}, {.name = "GPU", .launchUs = launchUs}};
    graphs.push_back({.name = "main"});
    addTensor();
  }

  int addTensor() {
    graphs[0].tensors.push_back({{0, transferUs}, {0, transferUs}});
    return static_cast<int>(graphs[0].tensors.size()) - 1;
  }

  /// Returns the op's output.
  int add(const std::vector<int> &inputs, double hostUs, std::optional<double> gpuUs) {
    const int output = addTensor();
    graphs[0].ops.push_back(
        {.inputs = {inputs.begin(), inputs.end()}, .outputs = {output}, .costUs = {hostUs, gpuUs}});
    graphs[0].outputs = {output};
    return output;
  }

  double transferUs;
};

} // namespace tac::search
