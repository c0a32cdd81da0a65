#include "formats/onnx/node_order.h"

#include "formats/onnx/schema.h"
#include "formats/onnx/wire.h"

#include <llvm/ADT/DenseMap.h>

namespace tac::onnx {
namespace {

using llvm::StringRef;

/// Also the names that the node's subgraphs read.
void forEachNameRead(StringRef node, llvm::function_ref<void(StringRef)> visit) {
  forEachField(node, [&](const WireField &own) {
    if (own.is(field::node::Input))
      visit(own.data);
    if (!own.is(field::node::Attribute))
      return;
    forEachField(bytesIn(own.data, field::attribute::Graph), [&](const WireField &inner) {
      if (inner.is(field::graph::Node))
        forEachNameRead(inner.data, visit);
      else if (inner.is(field::graph::Output))
        visit(bytesIn(inner.data, field::value_info::Name));
    });
  });
}

} // namespace

std::vector<size_t> sortedNodes(llvm::ArrayRef<StringRef> nodes) {
  llvm::DenseMap<StringRef, size_t> producers;
  for (const auto [index, node] : llvm::enumerate(nodes))
    for (const StringRef name : allBytesIn(node, field::node::Output))
      if (!name.empty())
        producers.try_emplace(name, index);

  std::vector<size_t> order;
  std::vector<bool> isReached(nodes.size());
  // With each node, whether those that it reads from are done.
  std::vector<std::pair<size_t, bool>> stack;
  for (size_t index = nodes.size(); index > 0; --index)
    stack.emplace_back(index - 1, false);
  while (!stack.empty()) {
    const auto [index, isReady] = stack.back();
    stack.pop_back();
    if (isReady)
      order.push_back(index);
    if (isReached[index])
      continue;
    isReached[index] = true;
    stack.emplace_back(index, true);
    forEachNameRead(nodes[index], [&](StringRef name) {
      if (const auto found = producers.find(name);
          found != producers.end() && !isReached[found->second])
        stack.emplace_back(found->second, false);
    });
  }
  return order;
}

} // namespace tac::onnx
