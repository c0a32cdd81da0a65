#pragma once

#include <llvm/ADT/StringRef.h>
#include <tac/v1/plan.pb.h>

#include <optional>

namespace tac::report {

/// A smaller difference is far within the error of any prediction.
constexpr double negligibleGain = 0.01;

/// "CPU" for a plan too old to say.
std::string hostOf(const v1::Plan &plan);

struct PlanTotals {
  /// Over all graphs, each counted once.
  explicit PlanTotals(const v1::Plan &plan);
  /// Over one of the plan's graphs.
  PlanTotals(const v1::Plan &plan, const v1::Plan::Graph &graph);

  /// Of the ops; 0 if there are none.
  double offloadedShare() const {
    return ops == 0 ? 0 : static_cast<double>(offloadedOps) / static_cast<double>(ops);
  }

  size_t ops = 0;
  size_t offloadedOps = 0;
  /// Off the host: each is one launch.
  size_t partitions = 0;
  /// The accelerators that have ops, in order of first use.
  std::vector<std::string> devices;

private:
  void add(const v1::Plan::Graph &graph, llvm::StringRef host);
};

/// Null if the plan is older than the baseline "stock", or no stock setting can run the model.
const v1::Plan::Baseline *stockBaseline(const v1::Plan &plan);

/// What goes wrong with the delegate that a baseline applies. Null if nothing does.
const v1::DelegateFault *faultOf(const v1::Plan &plan, const v1::Plan::Baseline &baseline);

/// "the GPU delegate", or "the CPU alone".
std::string describeStockSetting(const v1::Plan &plan, const v1::Plan::Baseline &stock);

/// The share of the stock setting's time that the plan saves. Below 0 if the plan is slower.
double gainOverStock(const v1::Plan &plan, const v1::Plan::Baseline &stock);

/// One or two sentences on what the plan gains over the best stock setting. May be empty.
std::string verdictOn(const v1::Plan &plan);

/// Sentences on a simpler plan that is nearly as fast, or on the fastest plan if a simpler one was
/// chosen. Empty if the plan names neither.
std::string describeAlternative(const v1::Plan &plan);

/// Nothing if the strategy cannot meet the constraints.
std::optional<double> baselineUs(const v1::Plan &plan, llvm::StringRef strategy);

} // namespace tac::report
