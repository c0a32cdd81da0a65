#pragma once

// The memory layout of what LiteRT's interpreter shows a delegate. LiteRT's wheel has no headers,
// and it only ever appends to these structs. Members that are not used here have no names.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tac::runtime::abi {

constexpr int ok = 0;
constexpr int error = 1;

template <size_t Count>
using Pointers = std::array<void *, Count>;

/// An integer array is its length, and then its elements.
using IntArray = int;

inline std::span<const int> elements(const IntArray *array) {
  return array ? std::span(array + 1, array[0]) : std::span<const int>();
}

inline std::vector<int> intArray(std::span<const int> values) {
  std::vector<int> array(values.size() + 1, static_cast<int>(values.size()));
  for (size_t index = 0; index < values.size(); ++index)
    array[index + 1] = values[index];
  return array;
}

struct Context;
struct Delegate;

struct Node {
  IntArray *inputs;
  IntArray *outputs;
  Pointers<3> unused;
  /// In a delegate's node, a `Subset` or an `OpaqueSubset`.
  void *parameters;
  const void *customData;
  int customSize;
  Delegate *delegate;
};

using Invoke = int (*)(Context *, Node *);

/// It is passed by value, so all of it is here.
struct Registration {
  Pointers<3> unused;
  Invoke invoke;
  void *profilingString;
  int32_t builtinCode;
  const char *customName;
  int version;
  /// Set for the kernels of an opaque delegate.
  void *opaqueOperator;
  void *asyncKernel;
  uint64_t inPlace;
};

constexpr int32_t dequantizeCode = 6;
constexpr int32_t densifyCode = 124;

struct Subset {
  Delegate *delegate;
  IntArray *nodes;
  IntArray *inputs;
  IntArray *outputs;
};

struct OpaqueSubset {
  Delegate *delegate;
  void *data;
  IntArray *nodes;
};

struct Context {
  size_t tensorCount;
  int (*getExecutionPlan)(Context *, IntArray **);
  Pointers<5> unused;
  int (*getNode)(Context *, int, Node **, Registration **);
  int (*replaceNodes)(Context *, Registration, const IntArray *, Delegate *);
  int threads;
  Pointers<2> externalContexts;
  bool relaxToFp16;
  Pointers<6> alsoUnused;
  int (*previewPartitioning)(Context *, const IntArray *, Subset **, int *);
  Pointers<2> tensorAccess;
  int (*getMetadata)(const Context *, const char *, const char **, size_t *);
  int (*acquireSubgraph)(Context *, int, Context **);
  int (*releaseSubgraph)(Context *, int);
};

using Prepare = int (*)(Context *, Delegate *);

struct OpaqueBuilder {
  void *data;
  int (*prepare)(Context *, Delegate *, void *);
  Pointers<3> unused;
  int64_t flags;
};

struct Delegate {
  bool isOpaque() const { return !prepare && builder; }

  void *data;
  Prepare prepare;
  Pointers<3> unused;
  int64_t flags;
  OpaqueBuilder *builder;
};

constexpr int64_t allowsDynamicTensors = 1;
constexpr int64_t hintsFullDelegation = 8;

/// The operators that a delegate's node stands for. Empty for any other node.
inline std::span<const int> replacedNodes(const Node &node) {
  if (!node.delegate)
    return {};
  return elements(node.delegate->isOpaque() ? static_cast<OpaqueSubset *>(node.parameters)->nodes
                                            : static_cast<Subset *>(node.parameters)->nodes);
}

} // namespace tac::runtime::abi
