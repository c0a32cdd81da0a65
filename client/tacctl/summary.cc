#include "client/tacctl/summary.h"

#include "client/report/colors.h"
#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatAdapters.h>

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
    return text("{0}  {1,-6} {2,6} {3,13}",
                llvm::fmt_align(printable(name), llvm::AlignStyle::Left, width), printable(device),
                ops, time);
  };

  out << report::strong(row("partition", "device", "ops", "predicted")) << '\n';
  int rows = 0;
  for (const v1::Plan::Graph &graph : plan.graphs()) {
    if (plan.graphs_size() > 1 && rows < mostRows)
      out << text("graph {0}, counted {1:F0} time{2}\n", quote(graph.name()), graph.runs(),
                  graph.runs() == 1 ? "" : "s");
    for (const v1::Plan::Partition &partition : graph.partitions())
      if (rows++ < mostRows)
        out << row(partition.function(), partition.device(), std::to_string(partition.ops_size()),
                   milliseconds(partition.predicted_us()))
            << '\n';
  }
  if (rows > mostRows)
    out << text("... and {0} more; --plan lists them all\n", rows - mostRows);
}

void printRewrites(const v1::Plan &plan, llvm::raw_ostream &out) {
  std::map<std::tuple<std::string, std::string, std::string, bool>, size_t> counts;
  for (const v1::Plan::Rewrite &rewrite : plan.rewrites())
    ++counts[{rewrite.device(), rewrite.type(), llvm::join(rewrite.steps(), ", "),
              rewrite.inexact()}];
  for (const auto &[kind, count] : counts) {
    const auto &[device, type, steps, isInexact] = kind;
    out << printable(text("rewrote {0} for {1}: {2}", counted(count, type + " op"), device, steps));
    if (isInexact)
      out << report::doubtful(" (inexact)");
    out << '\n';
  }
}

std::string qualityOf(const v1::Plan &plan) {
  if (plan.optimal())
    return "proven optimal";
  return "no plan is below " + milliseconds(plan.lower_bound_us());
}

} // namespace

void printPlan(const v1::Plan &plan, llvm::raw_ostream &out) {
  printPartitions(plan, out);
  out << '\n' << report::strong("predicted total on " + printable(plan.profile())) << '\n';
  for (const v1::Plan::Baseline &baseline : plan.baselines()) {
    out << text("  {0,-10} ", printable(baseline.strategy()));
    if (!baseline.has_predicted_us())
      out << "cannot meet the constraints";
    else
      out << text("{0,13}", milliseconds(baseline.predicted_us()));
    if (baseline.strategy() == plan.strategy())
      out << "  " << report::good("this plan, " + qualityOf(plan));
    out << '\n';
  }
  printRewrites(plan, out);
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

void printWarnings(const v1::JobSummary &summary, llvm::StringRef subject, const Console &console) {
  console.out.flush();
  for (const std::string &warning : summary.warnings())
    console.err << "tacctl: " << report::doubtful("warning: ") << printable(subject)
                << (subject.empty() ? "" : ": ") << printable(warning) << '\n';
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
