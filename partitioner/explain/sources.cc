#include "partitioner/explain/sources.h"

#include "dialect/attributes.h"
#include "formats/registry.h"

using namespace mlir;

namespace tac {
namespace {

constexpr llvm::StringLiteral mark = "tac.source";

} // namespace

void markSources(ModuleOp module) {
  for (const auto &[op, position, subgraphName] : sourceOperators(module)) {
    v1::Explanation::Source source;
    source.set_subgraph(position.subgraph);
    source.set_subgraph_name(subgraphName);
    source.set_index(position.index);
    op->setDiscardableAttr(mark, StringAttr::get(module.getContext(), source.SerializeAsString()));
  }
}

Sources takeSources(ModuleOp module) {
  Sources sources;
  module.walk([&](Operation *op) {
    v1::Explanation::Source source;
    if (const Attribute found = op->removeDiscardableAttr(mark);
        found && source.ParseFromString(stringOf(found).str()))
      sources[op] = std::move(source);
  });
  return sources;
}

} // namespace tac
