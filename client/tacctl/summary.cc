#include "client/tacctl/summary.h"

#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

namespace tac::cli {
namespace {

constexpr int mostRows = 24;

void printPartitions(const v1::Plan &plan, llvm::raw_ostream &out) {
  size_t width = 26;
  for (const v1::Plan::Graph &graph : plan.graphs())
    for (const v1::Plan::Partition &partition : graph.partitions())
      width = std::max(width, partition.function().size());
  const auto row = [&](llvm::StringRef name, llvm::StringRef device, const std::string &ops,
                       const std::string &time) {
    out << llvm::left_justify(printable(name), width)
        << text("  {0,-6} {1,6} {2,13}\n", printable(device), ops, time);
  };

  row("partition", "device", "ops", "predicted");
  int rows = 0;
  for (const v1::Plan::Graph &graph : plan.graphs()) {
    if (plan.graphs_size() > 1 && rows < mostRows)
      out << text("graph {0}, counted {1:F0} time{2}\n", quote(graph.name()), graph.runs(),
                  graph.runs() == 1 ? "" : "s");
    for (const v1::Plan::Partition &partition : graph.partitions())
      if (rows++ < mostRows)
        row(partition.function(), partition.device(), std::to_string(partition.ops_size()),
            milliseconds(partition.predicted_us()));
  }
  if (rows > mostRows)
    out << text("... and {0} more; --plan lists them all\n", rows - mostRows);
}

std::string qualityOf(const v1::Plan &plan) {
  if (plan.optimal())
    return "proven optimal";
  return "no plan is below " + milliseconds(plan.lower_bound_us());
}

} // namespace

void printPlan(const v1::Plan &plan, llvm::raw_ostream &out) {
  printPartitions(plan, out);
  out << text("\npredicted total on {0}\n", printable(plan.profile()));
  for (const v1::Plan::Baseline &baseline : plan.baselines()) {
    out << text("  {0,-10} ", printable(baseline.strategy()));
    if (!baseline.has_predicted_us())
      out << "cannot meet the constraints";
    else
      out << text("{0,13}", milliseconds(baseline.predicted_us()));
    if (baseline.strategy() == plan.strategy())
      out << "  this plan, " << qualityOf(plan);
    out << '\n';
  }
  for (const std::string &assumption : plan.assumptions())
    out << "note: " << printable(assumption) << '\n';
}

void printAdvice(const v1::DelegateAdvice &advice, llvm::raw_ostream &out) {
  std::string choice = "no delegate";
  if (!advice.device().empty())
    choice =
        text("the {0} delegate with max_delegated_partitions={1}{2}", printable(advice.device()),
             advice.max_delegated_partitions(), advice.is_default() ? " (its default)" : "");
  if (advice.follows_plan())
    out << "Stock LiteRT follows this plan if you apply " << choice << ".\n";
  else
    out << "Stock delegates would not follow this plan; --split and --signatures do.\nClosest is "
        << choice << ": predicted " << milliseconds(advice.predicted_us()) << ".\n";
}

void printProfiles(llvm::ArrayRef<v1::Profile> profiles, llvm::raw_ostream &out) {
  for (const v1::Profile &profile : profiles) {
    const auto names =
        llvm::map_range(profile.devices(), [](const v1::Device &d) { return d.name(); });
    out << text("{0,-12} {1,-12} {2}\n", printable(profile.name()),
                printable(llvm::join(names, ",")), printable(profile.description()));
  }
}

} // namespace tac::cli
