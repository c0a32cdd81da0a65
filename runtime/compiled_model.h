#pragma once

// LiteRT's public C API for running a model.

#include "runtime/symbol.h"

#include <array>
#include <cstdint>
#include <memory>

namespace tac::runtime {

/// Owns one of LiteRT's objects.
using Handle = std::shared_ptr<void>;

/// Neither is owned.
struct LiteRt {
  void *library = nullptr;
  void *environment = nullptr;
};

/// Laid out as LiteRT's ranked tensor type.
struct TensorType {
  static constexpr size_t mostDimensions = 8;
  struct Layout {
    unsigned rank : 7;
    unsigned hasStrides : 1;
    std::array<int32_t, mostDimensions> dimensions;
    std::array<uint32_t, mostDimensions> strides;
  };
  int element;
  Layout layout;
};

struct ElementType {
  /// As profiles and manifests write it.
  std::string_view name;
  /// LiteRT's number for it.
  int code;
  size_t bytes;
};

/// These throw for a type whose elements have no fixed size in bytes.
const ElementType &elementType(int code);
const ElementType &elementType(std::string_view name);

struct CompileOptions {
  bool usesGpu = false;
  bool usesXnnpack = true;
  bool fp16 = false;
  int threads = 1;
};

/// An input or an output.
struct Port {
  /// Its place in the subgraph's list, which may differ from that in the signature's.
  size_t position = 0;
  TensorType type{};
  int64_t zeroPoint = 0;
  void *requirements = nullptr;
};

struct Signature {
  /// Empty if the model has none, and LiteRT made one up for the primary subgraph.
  std::string key;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

class CompiledModel {
public:
  CompiledModel(LiteRt litert, const std::string &path, const CompileOptions &options);

  const std::vector<Signature> &signatures() const { return all; }
  /// The buffers are in the signature's order.
  void run(size_t signature, std::vector<void *> &inputs, std::vector<void *> &outputs) const;
  /// Whether an accelerator other than XNNPACK took every op.
  bool isFullyOffloaded() const;

private:
  std::vector<Port> portsOf(size_t index, void *signature, const std::string &side) const;

  LiteRt litert;
  Function<void *, size_t, size_t, void **, size_t, void **> runModel;
  Handle model;
  Handle compileOptions;
  Handle compiled;
  std::vector<Signature> all;
};

/// In the memory that the port's device prefers, or in host memory if it has no requirements.
Handle makeBuffer(LiteRt litert, const Port &port);

/// Takes ownership of an object, given the name of the function that destroys it.
Handle own(void *library, void *object, const char *destroyer);

} // namespace tac::runtime
