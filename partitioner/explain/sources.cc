#include "partitioner/explain/sources.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "support/status.h"
#include "support/text.h"

#include <llvm/Support/JSON.h>

using namespace mlir;

namespace tac {
namespace {

constexpr llvm::StringLiteral mark = "tac.source";

std::string subgraphName(func::FuncOp function, size_t index) {
  StringRef name = stringOf(entry(function->getAttrOfType<DictionaryAttr>(attr::subgraph), "name"));
  if (const std::vector<Signature> signatures = signaturesOf(function);
      name.empty() && !signatures.empty())
    name = signatures.front().key;
  if (name.empty())
    return index == 0 ? "main" : text("subgraph_{0}", index);
  return llvm::json::isUTF8(name) ? name.str() : printable(name);
}

} // namespace

void markSources(ModuleOp module) {
  llvm::StringMap<int> uses;
  for (auto [subgraph, function] : llvm::enumerate(module.getOps<func::FuncOp>())) {
    if (function.isExternal() || !function->hasAttr(attr::subgraph))
      continue;
    v1::Explanation::Source source;
    source.set_subgraph(subgraph);
    const std::string name = subgraphName(function, subgraph);
    const int use = ++uses[name];
    source.set_subgraph_name(use == 1 ? name : text("{0} ({1})", name, use));
    for (Operation &op : function.front()) {
      Operation *payload = payloadOf(&op);
      if (!payload->getDiscardableAttr(attr::operatorInfo))
        continue;
      payload->setDiscardableAttr(mark,
                                  StringAttr::get(module.getContext(), source.SerializeAsString()));
      source.set_index(source.index() + 1);
    }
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
