#include "partitioner/planning/strategies.h"

#include "support/text.h"

#include <cmath>

namespace tac {
namespace {

constexpr std::array<std::pair<v1::Strategy, search::Strategy>, 4> strategies = {
    {{v1::STRATEGY_BEST, search::Strategy::Best},
     {v1::STRATEGY_DELEGATE, search::Strategy::Delegate},
     {v1::STRATEGY_FIRST_FIT, search::Strategy::FirstFit},
     {v1::STRATEGY_UNSPECIFIED, search::Strategy::Best}}};

constexpr double mostEffort = 1000;

absl::Status checkSimplestWithin(const v1::PartitionOptions &options) {
  if (!options.has_simplest_within())
    return absl::OkStatus();
  if (!(options.simplest_within() >= 0 && std::isfinite(options.simplest_within())))
    return invalid("the share for the simplest plan is {0:P}, and must be finite and not negative",
                   options.simplest_within());
  if (options.has_plan() ||
      (options.strategy() != v1::STRATEGY_BEST && options.strategy() != v1::STRATEGY_UNSPECIFIED))
    return invalid("the simplest plan is found by the search, so it goes with neither another "
                   "strategy nor a plan to apply");
  return absl::OkStatus();
}

} // namespace

absl::StatusOr<v1::Strategy> strategyNamed(llvm::StringRef name) {
  for (const auto &[strategy, own] : strategies)
    if (sameName(nameOf(own), name))
      return strategy;
  return invalid("unknown strategy {0}; the strategies are best, delegate, first-fit{1}",
                 quote(name), didYouMean(name, {"best", "delegate", "first-fit"}));
}

absl::StatusOr<search::SolveOptions> solveOptionsFor(const v1::PartitionOptions &options) {
  const double effort = options.has_effort() ? options.effort() : 1;
  if (!(effort >= 0 && effort <= mostEffort))
    return invalid("the effort is {0}, and must be from 0 to {1:F0}", effort, mostEffort);
  TAC_RETURN_IF_ERROR(checkSimplestWithin(options));
  for (const auto &[strategy, own] : strategies)
    if (strategy == options.strategy())
      return search::SolveOptions{.strategy = own, .effort = effort};
  return invalid("unknown strategy number {0}", static_cast<int>(options.strategy()));
}

} // namespace tac
