#include "partitioner/planning/strategies.h"

#include "support/text.h"

namespace tac {
namespace {

constexpr std::array<std::pair<v1::Strategy, search::Strategy>, 4> strategies = {
    {{v1::STRATEGY_BEST, search::Strategy::Best},
     {v1::STRATEGY_DELEGATE, search::Strategy::Delegate},
     {v1::STRATEGY_FIRST_FIT, search::Strategy::FirstFit},
     {v1::STRATEGY_UNSPECIFIED, search::Strategy::Best}}};

constexpr double mostEffort = 1000;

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
  for (const auto &[strategy, own] : strategies)
    if (strategy == options.strategy())
      return search::SolveOptions{.strategy = own, .effort = effort};
  return invalid("unknown strategy number {0}", static_cast<int>(options.strategy()));
}

} // namespace tac
