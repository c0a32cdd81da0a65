#include "runtime/compiled_model.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace tac::runtime {
namespace {

constexpr std::array<ElementType, 15> elementTypes = {{{"f32", 1, 4},
                                                       {"i32", 2, 4},
                                                       {"u8", 3, 1},
                                                       {"i64", 4, 8},
                                                       {"bool", 6, 1},
                                                       {"i16", 7, 2},
                                                       {"c64", 8, 8},
                                                       {"i8", 9, 1},
                                                       {"f16", 10, 2},
                                                       {"f64", 11, 8},
                                                       {"c128", 12, 16},
                                                       {"u64", 13, 8},
                                                       {"u32", 16, 4},
                                                       {"u16", 17, 2},
                                                       {"bf16", 19, 2}}};

/// An accelerator's options are TOML text.
void addOptions(void *library, void *options, const char *accelerator, const std::string &toml) {
  void *opaque = nullptr;
  call(library, "LiteRtCreateOpaqueOptions", accelerator, strdup(toml.c_str()), &std::free,
       &opaque);
  call(library, "LiteRtAddOpaqueOptions", options, opaque);
}

Handle makeOptions(void *library, const CompileOptions &wanted) {
  constexpr int cpu = 1;
  constexpr int gpu = 2;
  void *options = nullptr;
  call(library, "LiteRtCreateOptions", &options);
  Handle handle = own(library, options, "LiteRtDestroyOptions");
  call(library, "LiteRtSetOptionsHardwareAccelerators", options, wanted.usesGpu ? cpu | gpu : cpu);
  // LiteRT 2.4.1 reads the first name, and earlier sources the second. Each ignores the other.
  for (const char *name : {"cpu_options", "xnnpack"})
    addOptions(library, options, name,
               "num_threads = " + std::to_string(wanted.threads) +
                   (wanted.usesXnnpack ? "\n" : "\nkernel_mode = \"builtin\"\n"));
  if (wanted.usesGpu)
    addOptions(library, options, "gpu_options",
               wanted.fp16 ? "precision = 1\n" : "precision = 2\n");
  return handle;
}

template <typename Result, typename... Arguments>
Result get(void *library, const std::string &name, Arguments... arguments) {
  Result result{};
  call(library, name.c_str(), arguments..., &result);
  return result;
}

int64_t zeroPointOf(void *library, void *tensor) {
  constexpr int perTensor = 1;
  struct Quantization {
    float scale;
    int64_t zeroPoint;
  };
  return get<int>(library, "LiteRtGetQuantizationTypeId", tensor) == perTensor
             ? get<Quantization>(library, "LiteRtGetPerTensorQuantization", tensor).zeroPoint
             : 0;
}

} // namespace

const ElementType &elementType(int code) {
  for (const ElementType &type : elementTypes)
    if (type.code == code)
      return type;
  throw Error("an input or output has elements of no fixed size, such as strings");
}

const ElementType &elementType(std::string_view name) {
  for (const ElementType &type : elementTypes)
    if (type.name == name)
      return type;
  return elementType(0);
}

Handle own(void *library, void *object, const char *destroyer) {
  auto *destroy = reinterpret_cast<void (*)(void *)>(dlsym(library, destroyer));
  if (!destroy)
    throw Error(std::string("this version of LiteRT has no ") + destroyer);
  return {object, destroy};
}

CompiledModel::CompiledModel(LiteRt litert, const std::string &path, const CompileOptions &options)
    : litert(litert), runModel(litert.library, "LiteRtRunCompiledModel") {
  void *library = litert.library;
  model = own(library,
              get<void *>(library, "LiteRtCreateModelFromFile", litert.environment, path.c_str()),
              "LiteRtDestroyModel");
  compileOptions = makeOptions(library, options);
  compiled = own(library,
                 get<void *>(library, "LiteRtCreateCompiledModel", litert.environment, model.get(),
                             compileOptions.get()),
                 "LiteRtDestroyCompiledModel");
  all.resize(get<size_t>(library, "LiteRtGetNumModelSignatures", model.get()));
  for (size_t index = 0; index < all.size(); ++index) {
    void *signature = get<void *>(library, "LiteRtGetModelSignature", model.get(), index);
    const std::string key = get<const char *>(library, "LiteRtGetSignatureKey", signature);
    Signature &own =
        all[index] = {key == "<placeholder signature>" ? "" : key,
                      portsOf(index, signature, "Input"), portsOf(index, signature, "Output")};
    // The file may leave sizes open, which the runtime has settled by now.
    for (size_t input = 0; input < own.inputs.size(); ++input)
      call(library, "LiteRtGetCompiledModelInputTensorLayout", compiled.get(), index, input,
           &own.inputs[input].type.layout);
    std::vector<TensorType::Layout> layouts(own.outputs.size());
    if (!layouts.empty())
      call(library, "LiteRtGetCompiledModelOutputTensorLayouts", compiled.get(), index,
           layouts.size(), layouts.data(), false);
    for (size_t output = 0; output < layouts.size(); ++output)
      own.outputs[output].type.layout = layouts[output];
  }
}

std::vector<Port> CompiledModel::portsOf(size_t index, void *signature,
                                         const std::string &side) const {
  void *library = litert.library;
  void *subgraph = get<void *>(library, "LiteRtGetSignatureSubgraph", signature);
  std::vector<void *> tensors(get<size_t>(library, "LiteRtGetNumSubgraph" + side + "s", subgraph));
  for (size_t place = 0; place < tensors.size(); ++place)
    tensors[place] = get<void *>(library, "LiteRtGetSubgraph" + side, subgraph, place);

  std::vector<Port> ports(get<size_t>(library, "LiteRtGetNumSignature" + side + "s", signature));
  for (size_t place = 0; place < ports.size(); ++place) {
    void *tensor =
        get<void *>(library, "LiteRtGetSignature" + side + "TensorByIndex", signature, place);
    ports[place] = {static_cast<size_t>(std::ranges::find(tensors, tensor) - tensors.begin()),
                    get<TensorType>(library, "LiteRtGetRankedTensorType", tensor),
                    zeroPointOf(library, tensor),
                    get<void *>(library, "LiteRtGetCompiledModel" + side + "BufferRequirements",
                                compiled.get(), index, place)};
  }
  return ports;
}

void CompiledModel::run(size_t signature, std::vector<void *> &inputs,
                        std::vector<void *> &outputs) const {
  runModel(compiled.get(), signature, inputs.size(), inputs.data(), outputs.size(), outputs.data());
}

bool CompiledModel::isFullyOffloaded() const {
  return get<bool>(litert.library, "LiteRtCompiledModelIsNonCpuFullyAccelerated", compiled.get());
}

Handle makeBuffer(LiteRt litert, const Port &port) {
  constexpr int hostMemory = 1;
  constexpr double mostBytes = 1U << 31;
  auto bytes = static_cast<double>(elementType(port.type.element).bytes);
  for (unsigned axis = 0; axis < port.type.layout.rank; ++axis)
    bytes *=
        port.type.layout.dimensions.at(axis) < 0 ? mostBytes : port.type.layout.dimensions[axis];
  if (!port.requirements && bytes >= mostBytes)
    throw Error("a tensor that no step reads is too large, or of unknown size");
  void *buffer =
      port.requirements
          ? get<void *>(litert.library, "LiteRtCreateManagedTensorBufferFromRequirements",
                        litert.environment, &port.type, port.requirements)
          : get<void *>(litert.library, "LiteRtCreateManagedTensorBuffer", litert.environment,
                        hostMemory, &port.type, static_cast<size_t>(bytes));
  return own(litert.library, buffer, "LiteRtDestroyTensorBuffer");
}

} // namespace tac::runtime
