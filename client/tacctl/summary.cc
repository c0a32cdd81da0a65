#include "client/tacctl/summary.h"

#include "client/report/colors.h"
#include "client/report/plan_totals.h"
#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatAdapters.h>

#include <ranges>

namespace tac::cli {
namespace {

/// The graphs share these rows, but each gets at least a few.
constexpr int mostRows = 24;
constexpr int leastRowsPerGraph = 4;

std::string headingOf(const v1::Plan &plan, const v1::Plan::Graph &graph) {
  std::string heading = "graph " + quote(graph.name());
  for (const std::string &key : graph.signatures())
    heading += ", signature " + quote(key);
  const size_t offloaded = report::PlanTotals(plan, graph).partitions;
  return heading + text(": {0}, {1} offloaded, {2}, counted {3:F0} time{4}",
                        counted(graph.partitions_size(), "partition"), offloaded,
                        milliseconds(graph.predicted_us()), graph.runs(),
                        graph.runs() == 1 ? "" : "s");
}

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
  const int rows = std::max(leastRowsPerGraph, mostRows / std::max(1, plan.graphs_size()));
  for (const v1::Plan::Graph &graph : plan.graphs()) {
    if (plan.graphs_size() > 1 || graph.signatures_size() > 1)
      out << headingOf(plan, graph) << '\n';
    for (const v1::Plan::Partition &partition : graph.partitions() | std::views::take(rows))
      out << row(partition.function(), partition.device(), std::to_string(partition.ops_size()),
                 milliseconds(partition.predicted_us()))
          << '\n';
    if (graph.partitions_size() > rows)
      out << text("... and {0} more; --plan lists them all\n", graph.partitions_size() - rows);
  }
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
    return "proven optimal under the predicted costs";
  return "no plan is predicted below " + milliseconds(plan.lower_bound_us());
}

void printBaselines(const v1::Plan &plan, llvm::raw_ostream &out) {
  const v1::Plan::Baseline *stock = report::stockBaseline(plan);
  auto baselines = llvm::to_vector(llvm::make_pointer_range(plan.baselines()));
  std::ranges::stable_partition(baselines, [&](const v1::Plan::Baseline *baseline) {
    return baseline == stock || baseline->strategy() == plan.strategy();
  });
  for (const v1::Plan::Baseline *baseline : baselines) {
    out << text("  {0,-10} ", printable(baseline->strategy()));
    if (!baseline->has_predicted_us())
      out << "cannot meet the constraints";
    else
      out << text("{0,13}", milliseconds(baseline->predicted_us()));
    if (baseline->strategy() == plan.strategy())
      out << "  " << report::good("this plan, " + qualityOf(plan));
    if (baseline == stock)
      out << "  " << report::describeStockSetting(plan, *stock);
    if (const v1::DelegateFault *fault = report::faultOf(plan, *baseline))
      out << "  "
          << report::doubtful(fault->fails_to_load() ? "(fails to load, so nothing is offloaded)"
                                                     : "(gives wrong values)");
    out << '\n';
  }
}

void printSignatures(const v1::Plan &plan, llvm::raw_ostream &out) {
  if (plan.signatures_size() < 2)
    return;
  for (const v1::Plan::Signature &signature : plan.signatures() | std::views::take(mostRows)) {
    out << text("signature {0}: predicted {1} ({2})", quote(signature.key()),
                milliseconds(signature.predicted_us()),
                describeRange(signature.predicted_low_us(), signature.predicted_high_us()));
    if (signature.has_tokens_per_second())
      out << text(", {0:F1} tokens/s", signature.tokens_per_second());
    if (signature.has_time_to_first_token_us())
      out << ", first token after " << milliseconds(signature.time_to_first_token_us());
    out << '\n';
  }
}

void printMemory(const v1::Plan &plan, llvm::raw_ostream &out) {
  if (plan.has_state())
    out << text("state between calls: {0}, {1}, on {2}\n",
                counted(plan.state().tensors(), "tensor"), byteSize(plan.state().bytes()),
                printable(plan.state().device()));
  std::vector<std::string> peaks;
  for (const v1::Plan::Memory &memory : plan.memory())
    if (memory.peak_bytes() > 0)
      peaks.push_back(printable(memory.device()) + " " + byteSize(memory.peak_bytes()));
  if (!peaks.empty())
    out << "predicted peak memory: " << llvm::join(peaks, ", ") << '\n';
}

} // namespace

std::string describeRange(double lowUs, double highUs) {
  const char *pattern = "{0:F0} to {1:F0} ms";
  if (lowUs < 1e3)
    pattern = "{0:F3} to {1:F3} ms";
  else if (lowUs < 1e5)
    pattern = "{0:F1} to {1:F1} ms";
  return text(pattern, lowUs / 1000, highUs / 1000);
}

void printPlan(const v1::Plan &plan, llvm::raw_ostream &out) {
  if (std::string verdict = report::verdictOn(plan); !verdict.empty())
    out << report::strong(std::move(verdict)) << "\n\n";
  printPartitions(plan, out);
  out << '\n' << report::strong("predicted total on " + printable(plan.profile())) << '\n';
  printBaselines(plan, out);
  if (plan.has_predicted_low_us())
    out << "expected range of this plan: "
        << describeRange(plan.predicted_low_us(), plan.predicted_high_us()) << '\n';
  if (const std::string other = report::describeAlternative(plan); !other.empty())
    out << other << '\n';
  printSignatures(plan, out);
  printMemory(plan, out);
  printRewrites(plan, out);
  for (const v1::DelegateFault &fault : plan.delegate_faults())
    out << "note: " << printable(fault.description()) << '\n';
  for (const std::string &assumption : plan.assumptions())
    out << "note: " << printable(assumption) << '\n';
}

void printAdvice(const v1::DelegateAdvice &advice, llvm::raw_ostream &out) {
  std::string choice = "no delegate";
  if (advice.fixed_partition_count())
    choice = text("the {0} delegate", printable(advice.device()));
  else if (!advice.device().empty())
    choice =
        text("the {0} delegate with max_delegated_partitions={1}{2}", printable(advice.device()),
             advice.max_delegated_partitions(), advice.is_default() ? " (its default)" : "");
  if (!advice.missing_kernels().empty())
    out << "Stock LiteRT cannot run this model: it has no kernel for "
        << llvm::join(llvm::map_range(advice.missing_kernels(), quote), ", ")
        << ".\nOnce your app provides that, closest to this plan is " << choice << ": predicted "
        << milliseconds(advice.predicted_us()) << ".\n";
  else if (advice.follows_plan())
    out << "Stock LiteRT follows this plan if you apply " << choice << ".\n";
  else
    out << "Stock delegates would not follow this plan; --split and --signatures do.\nClosest is "
        << choice << ": predicted " << milliseconds(advice.predicted_us()) << ".\n";
  for (const std::string &note : advice.notes())
    out << printable(note) << '\n';
  for (const v1::DelegateFault &fault : advice.faults())
    out << report::doubtful(text("With its default options, the {0} delegate {1} this file.",
                                 printable(fault.device()),
                                 fault.fails_to_load() ? "fails to load" : "gives wrong values on"))
        << '\n';
}

void printSession(const v1::SessionOptions &session, llvm::raw_ostream &out) {
  out << "In ONNX Runtime, add these providers in this order: "
      << printable(llvm::join(session.providers(), ", ")) << ".\n";
  if (!session.config_entries().empty())
    out << "It follows this plan with these session config entries:\n";
  for (const v1::SessionOptions::Entry &entry : session.config_entries())
    out << "  " << printable(entry.key()) << " = " << printable(entry.value()) << '\n';
}

void printWarnings(const v1::JobSummary &summary, llvm::StringRef subject, const Console &console) {
  console.out.flush();
  for (const std::string &warning : summary.warnings())
    console.err << "tacctl: " << report::doubtful("warning: ") << printable(subject)
                << (subject.empty() ? "" : ": ") << printable(warning) << '\n';
}

void printProfiles(llvm::ArrayRef<v1::Profile> profiles, llvm::raw_ostream &out) {
  size_t width = 0;
  for (const v1::Profile &profile : profiles)
    width = std::max(width, profile.name().size());
  for (const v1::Profile &profile : profiles) {
    const auto names =
        llvm::map_range(profile.devices(), [](const v1::Device &d) { return d.name(); });
    out << text("{0}  {1,-12} {2}\n",
                llvm::fmt_align(printable(profile.name()), llvm::AlignStyle::Left, width),
                printable(llvm::join(names, ",")), printable(profile.description()));
  }
}

} // namespace tac::cli
