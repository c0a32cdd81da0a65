// What the runtime library reads: a manifest, or a stored plan, which is then applied to a small
// graph in a stand-in for the interpreter.

#include "runtime/following.h"
#include "runtime/manifest.h"

#include <cstdlib>
#include <set>

namespace {

using namespace tac::runtime;
namespace abi = tac::runtime::abi;

/// A chain of five nodes.
struct Interpreter : abi::Context {
  explicit Interpreter(std::string_view plan) : abi::Context(), plan(plan) {
    for (int node = 0; node < size; ++node) {
      tensors[node] = {1, node};
      nodes[node] = {.inputs = tensors[node].data(), .outputs = tensors[node + 1].data()};
    }
    tensors[size] = {1, size};
    getExecutionPlan = [](abi::Context *context, abi::IntArray **result) {
      *result = of(context).order.data();
      return abi::ok;
    };
    getNode = [](abi::Context *context, int index, abi::Node **node, abi::Registration **kernel) {
      if (index < 0 || index >= size)
        std::abort();
      *node = &of(context).nodes[index];
      *kernel = &of(context).kernel;
      return abi::ok;
    };
    replaceNodes = [](abi::Context *context, abi::Registration, const abi::IntArray *replaced,
                      abi::Delegate *) {
      for (const int node : abi::elements(replaced))
        if (node < 0 || node >= size || !of(context).taken.insert(node).second)
          std::abort();
      return abi::ok;
    };
    getMetadata = [](const abi::Context *context, const char *, const char **bytes, size_t *count) {
      const std::string_view own = static_cast<const Interpreter *>(context)->plan;
      *bytes = own.data();
      *count = own.size();
      return abi::ok;
    };
    acquireSubgraph = [](abi::Context *context, int, abi::Context **result) {
      *result = context;
      return abi::ok;
    };
    releaseSubgraph = [](abi::Context *, int) { return abi::ok; };
  }

  static Interpreter &of(abi::Context *context) { return static_cast<Interpreter &>(*context); }

  /// As a delegate does that takes all it sees.
  int prepare() {
    abi::IntArray *shown = nullptr;
    getExecutionPlan(this, &shown);
    return replaceNodes(this, kernel, shown, nullptr);
  }

  static constexpr int size = 5;
  std::string_view plan;
  std::array<int, size + 1> order = {size, 0, 1, 2, 3, 4};
  std::array<std::array<int, 2>, size + 1> tensors{};
  std::array<abi::Node, size> nodes{};
  abi::Registration kernel{};
  std::set<int> taken;
};

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char *>(data), size);
  Interpreter interpreter(bytes);
  // Outside the strict mode, no plan may keep a model from loading.
  if (followPlan(&interpreter, {gpuDevice, [&] { return interpreter.prepare(); }, {gpuDevice}},
                 {.report = [](const Report &) {}}) != abi::ok)
    std::abort();
  try {
    return parseManifest(bytes).graphs.empty() ? (std::abort(), 0) : 0;
  } catch (const Error &) {
    return 0;
  }
}
