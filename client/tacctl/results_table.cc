#include "client/tacctl/results_table.h"

#include "client/report/colors.h"
#include "client/report/plan_totals.h"
#include "client/tacctl/exit_status.h"
#include "client/tacctl/summary.h"
#include "support/text.h"

#include <llvm/Support/FormatAdapters.h>

#include <cmath>
#include <cstring>

namespace tac::cli {
namespace {

constexpr const char *columns =
    " {0,12} {1,12} {2,-5} {3,5} {4,12} {5,10} {6,11} {7,10}  {8,-7} {9,10}  {10}";

std::string padded(llvm::StringRef name, size_t width) {
  return text("{0}", llvm::fmt_align(printable(name), llvm::AlignStyle::Left, width));
}

double peakBytesOf(const v1::Plan &plan) {
  double bytes = 0;
  for (const v1::Plan::Memory &memory : plan.memory())
    bytes += memory.peak_bytes();
  return bytes;
}

void describe(const v1::Plan &plan, llvm::json::Object &row) {
  const report::PlanTotals totals(plan);
  llvm::json::Object baselines;
  for (const v1::Plan::Baseline &baseline : plan.baselines())
    if (baseline.has_predicted_us())
      baselines[baseline.strategy()] = baseline.predicted_us();
  row["predicted_us"] = plan.predicted_us();
  row["predicted_low_us"] = plan.predicted_low_us();
  row["predicted_high_us"] = plan.predicted_high_us();
  row["peak_memory_bytes"] = peakBytesOf(plan);
  row["optimal"] = plan.optimal();
  row["baselines_us"] = std::move(baselines);
  if (const v1::Plan::Baseline *stock = report::stockBaseline(plan))
    row["stock_device"] = stock->device();
  row["estimated_us"] = plan.estimated_us();
  row["assumptions"] = llvm::json::Array(plan.assumptions());
  row["partitions"] = totals.partitions;
  row["ops"] = totals.ops;
  row["offloaded_ops"] = totals.offloadedOps;
  row["devices"] = llvm::json::Array(totals.devices);
}

} // namespace

ResultsTable::ResultsTable(Options options, llvm::ArrayRef<std::string> names, Gates gates,
                           const Console &console)
    : options(std::move(options)), width(this->options.subject.size()), gates(std::move(gates)),
      console(console) {
  for (const std::string &name : names)
    width = std::max(width, printable(name).size());
  if (this->options.variants.size() > 1)
    for (const std::string &variant : this->options.variants)
      variantWidth = std::max({variantWidth, printable(variant).size(), std::strlen("model")});
  if (console.printsText(this->options.asJson) && !this->options.quiet)
    console.out << report::strong(labelOf(this->options.subject, "model") +
                                  text(columns, "predicted", "stock", "on", "gain", "host-only",
                                       "estimated", "partitions", "offloaded", "to", "memory",
                                       "range"))
                << '\n';
  console.out.flush();
}

std::string ResultsTable::labelOf(llvm::StringRef name, llvm::StringRef variant) const {
  return padded(name, width) + (variantWidth > 0 ? "  " + padded(variant, variantWidth) : "");
}

void ResultsTable::printRow(const std::string &label, const v1::Plan *plan,
                            const absl::Status &status) const {
  console.out << label;
  if (!plan) {
    console.out << report::bad(text(" {0,12}", "failed")) << '\n';
    return;
  }
  const auto baseline = [&](llvm::StringRef strategy) {
    const std::optional<double> us = report::baselineUs(*plan, strategy);
    return us ? milliseconds(*us) : "-";
  };
  const report::PlanTotals totals(*plan);
  const v1::Plan::Baseline *stock = report::stockBaseline(*plan);
  const double estimated =
      plan->estimated_us() > 0 ? plan->estimated_us() / plan->predicted_us() : 0;
  // Rounding first keeps a tiny loss from showing as "-0%".
  const std::string gain =
      stock ? text("{0}%", std::lround(100 * report::gainOverStock(*plan, *stock))) : "-";
  console.out << text(columns, milliseconds(plan->predicted_us()), baseline("stock"),
                      stock ? printable(stock->device()) : "-", gain, baseline("host-only"),
                      percentage(estimated), totals.partitions,
                      text("{0:P0}", totals.offloadedShare()),
                      totals.devices.empty() ? "-" : printable(llvm::join(totals.devices, ",")),
                      byteSize(peakBytesOf(*plan)),
                      describeRange(plan->predicted_low_us(), plan->predicted_high_us()));
  if (!status.ok())
    console.out << "  " << report::bad("gate failed");
  console.out << '\n';
}

void ResultsTable::add(const std::string &name, const absl::StatusOr<v1::JobSummary> &summary,
                       const std::string &variant) {
  const absl::Status status = summary.ok() ? gates.check(summary->plan()) : summary.status();
  llvm::json::Object row{{llvm::json::ObjectKey(options.subject), printable(name)}};
  if (!variant.empty())
    row["model"] = printable(variant);
  const std::string subject = variantWidth > 0 ? text("{0} on {1}", variant, name) : name;
  if (summary.ok())
    describe(summary->plan(), row);
  if (!status.ok())
    row["error"] = printable(messageOf(status));
  rows.push_back(std::move(row));

  if (console.printsText(options.asJson) && !options.quiet)
    printRow(labelOf(name, variant), summary.ok() ? &summary->plan() : nullptr, status);
  printWarnings(summary.ok() ? *summary : v1::JobSummary::default_instance(), subject, console);
  if (status.ok())
    return;
  const std::optional<Place> place = placeOf(status);
  printError(place && place->file == printable(name) ? status : at(inFile(subject), status),
             console);
  ++(summary.ok() ? failedGates : failedJobs);
  hasServerFailed |= kindOf(status) == ErrorKind::Server;
}

absl::Status ResultsTable::finish() {
  const std::string all = counted(rows.size(), variantWidth > 0 ? "row" : options.subject);
  if (options.asJson)
    console.out << llvm::json::Value(std::move(rows)) << '\n';
  if (failedJobs > 0)
    return withKind(hasServerFailed ? ErrorKind::Server : ErrorKind::BadInput,
                    invalid("{0} of {1} failed", failedJobs, all));
  if (failedGates > 0)
    return gateFailed(text("{0} of {1} failed a gate", failedGates, all));
  return absl::OkStatus();
}

} // namespace tac::cli
