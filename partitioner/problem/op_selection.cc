#include "partitioner/problem/op_selection.h"

#include "dialect/attributes.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "partitioner/problem/pattern_set.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

using namespace mlir;

namespace tac {
namespace {

using OpRule = v1::Constraints::OpRule;

size_t lastIndexOf(const OpRule &rule) { return std::max(rule.index(), rule.last_index()); }

bool hasType(Operation *op, StringRef wanted) {
  const std::string type = opType(op);
  StringRef code = type;
  return sameName(type, wanted) || sameName(op->getName().getStringRef(), wanted) ||
         (onnx::isOnnxOp(op) && sameName(code.rsplit('.').second, wanted)) ||
         (code.consume_front("custom:") && (sameName(code, wanted) || sameName("custom", wanted)));
}

/// Those of its results. An ONNX node also has one of its own.
SmallVector<StringRef, 2> namesOf(Operation *op) {
  auto names = llvm::map_to_vector<2>(op->getResults(), tensorName);
  if (auto node = dyn_cast<NameLoc>(op->getLoc()); node && onnx::isOnnxOp(op))
    names.push_back(node.getName());
  return names;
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
      for (const StringRef name : namesOf(op))
        known.push_back(name.str());
    }
  return didYouMean(typed, llvm::to_vector_of<StringRef>(known));
}

OpSelector::OpSelector(ArrayRef<const OpRule *> rules, ArrayRef<GraphRegion> regions)
    : regions(regions) {
  std::vector<StringRef> patterns;
  for (const OpRule *rule : rules)
    if (!rule->name().empty() && named.try_emplace(rule->name()).second)
      patterns.emplace_back(rule->name());
  if (patterns.empty())
    return;
  const PatternSet set(patterns);
  for (const auto [graph, region] : llvm::enumerate(regions))
    for (const auto [index, op] : llvm::enumerate(region.ops))
      for (const StringRef name : namesOf(op))
        for (const int pattern : set.foundIn(name))
          if (std::vector<OpAddress> &ops = named[patterns[pattern]];
              ops.empty() || ops.back() != OpAddress{graph, index})
            ops.push_back({graph, index});
}

bool OpSelector::coversGraph(const OpRule &rule, size_t graph) const {
  return rule.graph().empty() ? !rule.has_index() || graph == 0
                              : rule.graph() == regions[graph].name;
}

absl::Status OpSelector::check(const OpRule &rule) const {
  if (!rule.name().empty() && named.at(rule.name()).empty())
    if (const RE2 pattern(rule.name(), RE2::Quiet); !pattern.ok())
      return invalid("not a valid pattern: {0}", printable(pattern.error()));
  if (rule.has_last_index() && (!rule.has_index() || rule.last_index() < rule.index()))
    return invalid("a range needs a first index that is not above its last");
  if (!rule.graph().empty() &&
      std::ranges::find(regions, rule.graph(), &GraphRegion::name) == regions.end()) {
    const auto names = llvm::map_to_vector(
        regions, [](const GraphRegion &region) { return StringRef(region.name); });
    return invalid("there is no such graph; the graphs are {0}{1}", llvm::join(names, ", "),
                   didYouMean(rule.graph(), names));
  }
  for (const auto [graph, region] : llvm::enumerate(regions))
    if (rule.has_index() && coversGraph(rule, graph) && lastIndexOf(rule) >= region.ops.size())
      return invalid("there is no op {0}: graph {1} has {2}", lastIndexOf(rule), quote(region.name),
                     counted(region.ops.size(), "op"));
  return absl::OkStatus();
}

std::vector<OpAddress> OpSelector::candidatesFor(const OpRule &rule) const {
  if (!rule.name().empty())
    return named.at(rule.name());
  std::vector<OpAddress> ops;
  for (const auto [graph, region] : llvm::enumerate(regions))
    if (coversGraph(rule, graph))
      for (const size_t op : llvm::seq<size_t>(
               rule.index(), rule.has_index() ? lastIndexOf(rule) + 1 : region.ops.size()))
        ops.push_back({graph, op});
  return ops;
}

absl::StatusOr<std::vector<OpAddress>> OpSelector::select(const OpRule &rule) const {
  TAC_RETURN_IF_ERROR(check(rule));
  std::vector<OpAddress> selected = candidatesFor(rule);
  std::erase_if(selected, [&](const OpAddress &address) {
    return !coversGraph(rule, address.graph) ||
           (rule.has_index() && (address.op < rule.index() || address.op > lastIndexOf(rule))) ||
           (!rule.type().empty() &&
            !hasType(payloadOf(regions[address.graph].ops[address.op]), rule.type()));
  });
  if (selected.empty())
    return invalid("it selects no op{0}",
                   suggestionFor(rule.type().empty() ? rule.name() : rule.type(), regions));
  return selected;
}

} // namespace tac
