#include "client/report/device_run.h"
#include "client/tacctl/flag_values.h"
#include "client/tacctl/gates.h"
#include "client/tacctl/plan_json.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <variant>

namespace tac::cli {
namespace {

using Run = litert::RuntimeDetails;
using Side = std::variant<v1::Plan, Run>;

absl::StatusOr<Side> read(const std::string &path, const Console &console) {
  TAC_ASSIGN_OR_RETURN(const auto file, mapFile(path));
  const llvm::StringRef bytes = file->getBuffer();
  if (Run run; bytes.size() < INT_MAX &&
               run.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
               llvm::any_of(run.subgraphs(), [](const auto &s) { return !s.nodes().empty(); }))
    return run;
  if (withoutByteOrderMark(bytes).ltrim().starts_with("{"))
    return planInJson(bytes, path);
  absl::StatusOr<v1::Plan> stored = console.local.readStoredPlan({bytes, path});
  TAC_RETURN_IF_ERROR(file->checkUnchanged());
  if (!stored.ok())
    return invalid("{0}\ndiff takes a plan's JSON, a partitioned model, or benchmark_model's "
                   "binary ModelRuntimeDetails",
                   messageOf(stored.status()));
  return *std::move(stored);
}

absl::StatusOr<report::DelegateDevices> devicesOf(const std::vector<std::string> &flags) {
  report::DelegateDevices devices;
  for (const llvm::StringRef flag : flags) {
    const auto [name, device] = flag.rsplit('=');
    if (name.empty() || device.trim().empty())
      return badUsage(text("--delegate: {0} is not NAME=DEVICE", quote(flag)));
    devices[name.str()] = printable(device.trim());
  }
  return devices;
}

absl::StatusOr<report::PlanDiff> diffOf(const DiffFlags &flags, const Console &console) {
  TAC_ASSIGN_OR_RETURN(const report::DelegateDevices devices, devicesOf(flags.delegates));
  TAC_ASSIGN_OR_RETURN(const Side first, read(flags.first, console));
  TAC_ASSIGN_OR_RETURN(const Side second, read(flags.second, console));
  const bool isRunFirst = std::holds_alternative<Run>(first);
  const v1::Plan *plan = std::get_if<v1::Plan>(isRunFirst ? &second : &first);
  const Run *run = std::get_if<Run>(isRunFirst ? &first : &second);
  if (!plan)
    return invalid("both files are runs, and one must be a plan");
  if (!run)
    return report::PlanDiff(*plan, std::get<v1::Plan>(second));
  if (!flags.slowdown.empty() || !flags.gates.latency.empty())
    return badUsage("a run has no predicted latency to put a gate on");
  absl::StatusOr<report::PlanDiff> result = report::diffWithRun(*plan, *run, devices, isRunFirst);
  TAC_RETURN_IF_ERROR(at("the plan and the run are not of one model", result.status()));
  return result;
}

} // namespace

absl::Status diff(const DiffFlags &flags, const Console &console) {
  TAC_ASSIGN_OR_RETURN(const Gates gates, Gates::parse(flags.gates));
  const absl::StatusOr<double> slowdown = flags.slowdown.empty() ? 0 : parseShare(flags.slowdown);
  TAC_RETURN_IF_ERROR(asUsage(at("--gate-slowdown", slowdown.status())));
  TAC_ASSIGN_OR_RETURN(const report::PlanDiff found, diffOf(flags, console));
  (flags.asJson ? report::writeDiffJson : report::printDiff)(found, console.out);

  std::vector<std::string> failures = gates.failures(found.after);
  const double beforeUs = found.before.predicted_us();
  const double afterUs = found.after.predicted_us();
  if (!flags.slowdown.empty() && afterUs > beforeUs * (1 + *slowdown + 1e-9))
    failures.push_back(text("the second is {0:P1} slower, and may be {1:P1}",
                            (afterUs / beforeUs) - 1, *slowdown));
  if (flags.moved && found.movedOps() > *flags.moved)
    failures.push_back(
        text("{0} moved, and {1} may", counted(found.movedOps(), "op"), *flags.moved));
  if (flags.moved && !found.mismatches.empty())
    failures.push_back("moves cannot be counted, as " + found.mismatches.front());
  return Gates::statusOf(failures);
}

} // namespace tac::cli
