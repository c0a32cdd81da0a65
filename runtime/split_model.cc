#include "runtime/split_model.h"

#include "runtime/accelerator.h"

#include <algorithm>

namespace tac::runtime {
namespace {

bool sameType(const TensorType &a, const TensorType &b) {
  const auto &sizes = a.layout.dimensions;
  return a.element == b.element && a.layout.rank == b.layout.rank &&
         std::equal(sizes.begin(), sizes.begin() + a.layout.rank, b.layout.dimensions.begin());
}

} // namespace

SplitModel::SplitModel(LiteRt litert, const std::string &manifestPath, const Manifest &manifest,
                       size_t graph, CompileOptions options)
    : litert(litert) {
  const std::string folder = manifestPath.substr(0, manifestPath.rfind('/') + 1);
  const Manifest::Graph &own = manifest.graphs.at(graph);
  const bool mayUseGpu = options.usesGpu;
  const WithoutPlans withoutPlans;
  for (const Manifest::Step &given : own.steps)
    try {
      options.usesGpu = mayUseGpu && sameDevice(given.device, gpuDevice);
      options.usesXnnpack = !manifest.builtinHost || sameDevice(given.device, xnnpackDevice);
      Step &step = steps.emplace_back(Step{CompiledModel(litert, folder + given.file, options)});
      const Signature &signature = step.model.signatures().at(0);
      step.inputs = bind(signature.inputs, given.inputs);
      step.outputs = bind(signature.outputs, given.outputs);
    } catch (const Error &error) {
      throw Error("the step " + quote(given.file) + ": " + error.what());
    }
  for (const std::string &name : own.inputs)
    inputs.push_back(tensorOf(own, name));
  for (const std::string &name : own.outputs)
    outputs.push_back(tensorOf(own, name));
}

std::vector<void *> SplitModel::bind(const std::vector<Port> &ports,
                                     const std::vector<std::string> &names) {
  std::vector<void *> buffers;
  for (const Port &port : ports) {
    if (ports.size() != names.size() || port.position >= names.size())
      throw Error("its inputs and outputs are not those in the manifest");
    const std::string &name = names[port.position];
    Tensor &tensor = tensors[name];
    if (!tensor.buffer)
      tensor = {port, makeBuffer(litert, port)};
    if (!sameType(tensor.port.type, port.type))
      throw Error("the tensor " + quote(name) +
                  " has another type or shape than in an earlier step");
    buffers.push_back(tensor.buffer.get());
  }
  return buffers;
}

/// Only the manifest knows the type of an input that no step reads.
const SplitModel::Tensor &SplitModel::tensorOf(const Manifest::Graph &graph,
                                               const std::string &name) {
  Tensor &tensor = tensors[name];
  if (tensor.buffer)
    return tensor;
  const auto described = graph.tensors.find(name);
  if (described == graph.tensors.end() ||
      described->second.shape.size() > TensorType::mostDimensions)
    throw Error("the manifest gives no usable shape for " + quote(name));
  const std::vector<int32_t> &shape = described->second.shape;
  TensorType &type = tensor.port.type;
  type.element = elementType(described->second.type).code;
  type.layout.rank = shape.size();
  std::ranges::copy(shape, type.layout.dimensions.begin());
  tensor.buffer = makeBuffer(litert, tensor.port);
  return tensor;
}

void SplitModel::run() {
  for (Step &step : steps)
    step.run();
}

} // namespace tac::runtime
