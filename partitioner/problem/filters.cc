#include "partitioner/problem/filters.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/problem/op_selection.h"
#include "support/files.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <llvm/Support/Path.h>
#include <re2/re2.h>

using namespace mlir;

namespace tac {
namespace {

/// Skips, then includes, then op filters.
int turnOf(const v1::TacFilter &filter) {
  if (!filter.has_function_filter())
    return 2;
  return filter.function_filter().filter_type() == v1::FunctionFilter::SKIP_TARGET_ANNOTATION ? 0
                                                                                              : 1;
}

void forEachFilterable(func::FuncOp function, function_ref<void(Operation *)> visit) {
  function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isLiteral(op) && !op->hasTrait<OpTrait::IsTerminator>() && payloadOf(op) == op)
      visit(op);
  });
}

StringRef nameOf(Operation *op) {
  return op->getNumResults() > 0 ? tensorName(op->getResult(0)) : nameIn(op->getLoc());
}

void mark(Operation *op) { op->setDiscardableAttr(attr::skipped, UnitAttr::get(op->getContext())); }

void apply(FilterResult &result, const RE2 &pattern, func::FuncOp function) {
  const v1::OpFilter &own = result.filter->op_filter();
  if (result.filter->has_function_filter()) {
    if (!matches(function.getName(), pattern))
      return;
    result.selected.push_back(function);
    if (turnOf(*result.filter) == 0)
      forEachFilterable(function, mark);
    else
      forEachFilterable(function, [](Operation *op) { op->removeDiscardableAttr(attr::skipped); });
  } else if (own.device_type() == v1::OpFilter::CPU) {
    forEachFilterable(function, [&](Operation *op) {
      const StringRef name = nameOf(op);
      if (!name.empty() && matches(name, pattern) == (own.match_type() == v1::OpFilter::MATCH))
        mark(result.selected.emplace_back(op));
    });
  }
}

} // namespace

const std::string &patternOf(const v1::TacFilter &filter) {
  return filter.has_function_filter() ? filter.function_filter().function_name_pattern()
                                      : filter.op_filter().op_name_pattern();
}

absl::StatusOr<std::vector<FilterResult>> markFiltered(ModuleOp module, const TacFilters &filters) {
  std::vector<FilterResult> results;
  for (const auto [index, filter] : llvm::enumerate(filters)) {
    if (filter.filter_case() == v1::TacFilter::FILTER_NOT_SET)
      return invalid("filter {0} has neither an op_filter nor a function_filter", index);
    if (const RE2 pattern(patternOf(filter), RE2::Quiet); !pattern.ok())
      return invalid("filter {0}: {1} is not a valid pattern: {2}", index, quote(patternOf(filter)),
                     printable(pattern.error()));
    results.push_back({&filter});
  }
  std::ranges::stable_sort(results, {}, [](const FilterResult &r) { return turnOf(*r.filter); });
  for (FilterResult &result : results) {
    const RE2 pattern(patternOf(*result.filter), RE2::Quiet);
    for (const func::FuncOp function : module.getOps<func::FuncOp>())
      apply(result, pattern, function);
  }
  return results;
}

absl::StatusOr<v1::TacFilters> readFilters(const std::string &path) {
  v1::TacFilters filters;
  if (!llvm::is_contained({".pb", ".binpb", ".bin"}, llvm::sys::path::extension(path).lower())) {
    TAC_RETURN_IF_ERROR(readProtoFile(path, filters));
    return filters;
  }
  TAC_ASSIGN_OR_RETURN(const auto file, mapFile(path));
  if (!filters.ParseFromString(file->getBuffer().str()) ||
      !v1::TacFilters::GetReflection()->GetUnknownFields(filters).empty())
    return at(inFile(path), invalid("not a binary TacFilters message"));
  return filters;
}

} // namespace tac
