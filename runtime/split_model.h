#pragma once

#include "runtime/compiled_model.h"
#include "runtime/manifest.h"

namespace tac::runtime {

/// Runs one graph of a split model through LiteRT's public API. A tensor has one buffer, which its
/// producer chooses and its readers are given, so what stays on the GPU is not copied to the host.
class SplitModel {
public:
  struct Tensor {
    Port port;
    Handle buffer;
  };

  struct Step {
    void run() { model.run(0, inputs, outputs); }

    CompiledModel model;
    std::vector<void *> inputs;
    std::vector<void *> outputs;
  };

  /// Steps for the GPU run there if `options.usesGpu` is set. All others run on the CPU.
  SplitModel(LiteRt litert, const std::string &manifestPath, const Manifest &manifest, size_t graph,
             CompileOptions options);

  void run();

  /// In the original subgraph's order.
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<Step> steps;

private:
  std::vector<void *> bind(const std::vector<Port> &ports, const std::vector<std::string> &names);
  const Tensor &tensorOf(const Manifest::Graph &graph, const std::string &name);

  LiteRt litert;
  std::map<std::string, Tensor> tensors;
};

} // namespace tac::runtime
