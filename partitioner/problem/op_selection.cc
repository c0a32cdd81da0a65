#include "partitioner/problem/op_selection.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

using namespace mlir;

namespace tac {
namespace {

bool hasType(Operation *op, StringRef wanted) {
  const std::string type = opType(op);
  StringRef code = type;
  return sameName(type, wanted) || sameName(op->getName().getStringRef(), wanted) ||
         (code.consume_front("custom:") && (sameName(code, wanted) || sameName("custom", wanted)));
}

bool hasName(Operation *op, const RE2 &pattern) {
  return llvm::any_of(op->getResults(),
                      [&](Value result) { return matches(tensorName(result), pattern); });
}

} // namespace

bool matches(StringRef name, const RE2 &pattern) {
  return RE2::PartialMatch({name.data(), name.size()}, pattern);
}

std::string suggestionFor(StringRef typed, ArrayRef<GraphRegion> regions) {
  std::vector<std::string> known;
  for (const GraphRegion &region : regions)
    for (Operation *op : region.ops) {
      known.push_back(opType(payloadOf(op)));
      for (const Value result : op->getResults())
        known.push_back(tensorName(result).str());
    }
  return didYouMean(typed, llvm::to_vector_of<StringRef>(known));
}

absl::StatusOr<std::vector<OpAddress>> selectOps(const v1::Constraints::OpRule &rule,
                                                 ArrayRef<GraphRegion> regions) {
  const RE2 pattern(rule.name(), RE2::Quiet);
  if (!pattern.ok())
    return invalid("not a valid pattern: {0}", printable(pattern.error()));
  if (rule.has_last_index() && (!rule.has_index() || rule.last_index() < rule.index()))
    return invalid("a range needs a first index that is not above its last");
  const auto names = llvm::map_to_vector(
      regions, [](const GraphRegion &region) { return StringRef(region.name); });
  if (!rule.graph().empty() && !llvm::is_contained(names, rule.graph()))
    return invalid("there is no such graph; the graphs are {0}{1}", llvm::join(names, ", "),
                   didYouMean(rule.graph(), names));

  std::vector<OpAddress> selected;
  for (const auto [graph, region] : llvm::enumerate(regions)) {
    if (rule.graph().empty() ? rule.has_index() && graph > 0 : rule.graph() != region.name)
      continue;
    if (const size_t last = std::max(rule.index(), rule.last_index());
        rule.has_index() && last >= region.ops.size())
      return invalid("there is no op {0}: graph {1} has {2}", last, quote(region.name),
                     counted(region.ops.size(), "op"));
    for (const auto [index, op] : llvm::enumerate(region.ops))
      if ((!rule.has_index() ||
           (index >= rule.index() && index <= std::max(rule.index(), rule.last_index()))) &&
          (rule.type().empty() || hasType(payloadOf(op), rule.type())) &&
          (rule.name().empty() || hasName(op, pattern)))
        selected.push_back({graph, index});
  }
  if (selected.empty())
    return invalid("it selects no op{0}",
                   suggestionFor(rule.type().empty() ? rule.name() : rule.type(), regions));
  return selected;
}

} // namespace tac
