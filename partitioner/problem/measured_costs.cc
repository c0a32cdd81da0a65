#include "partitioner/problem/measured_costs.h"

#include "hardware/profile.h"
#include "support/text.h"

#include <map>

namespace tac {
namespace {

using Measured = v1::Measurements;

/// Nothing for a device that the job does not use.
std::optional<int> indexOf(const Measured::Device &device, const search::Problem &problem) {
  for (const auto [index, own] : llvm::enumerate(problem.devices))
    if (sameName(own.name, device.name()))
      return static_cast<int>(index);
  return std::nullopt;
}

absl::Status checkTime(double us) {
  constexpr double longestUs = 1e12;
  return us >= 0 && us <= longestUs ? absl::OkStatus()
                                    : invalid("{0} is not a time in microseconds", us);
}

absl::Status checkDevice(const Measured::Device &device, const search::Problem &problem) {
  const bool isHost = indexOf(device, problem) == search::host;
  TAC_RETURN_IF_ERROR(at("launch_us", checkTime(device.launch_us())));
  if (isHost && !device.unusable().empty())
    return invalid("the host cannot be unusable");
  for (const Measured::Op &op : device.ops()) {
    if (op.graph() >= problem.graphs.size() || op.op() >= problem.graphs[op.graph()].ops.size())
      return invalid("the model has no op {0} in graph {1}", op.op(), op.graph());
    if (isHost && op.has_fault())
      return invalid("op {0} has a fault, but the host must run every op", op.op());
    TAC_RETURN_IF_ERROR(at(text("op {0}", op.op()), checkTime(op.us())));
  }
  return absl::OkStatus();
}

} // namespace

absl::Status checkMeasurements(const Measured &measured, const v1::Profile &profile,
                               const search::Problem &problem) {
  if (measured.format_version() > measurementsFormatVersion)
    return invalid("they have format version {0}, and this release reads up to {1}",
                   measured.format_version(), measurementsFormatVersion);
  for (const Measured::Device &device : measured.devices()) {
    TAC_RETURN_IF_ERROR(findDevice(profile, device.name()).status());
    TAC_RETURN_IF_ERROR(at("device " + quote(device.name()), checkDevice(device, problem)));
  }
  return absl::OkStatus();
}

void setMeasuredCosts(const Measured &measured, search::Problem &problem) {
  for (const Measured::Device &device : measured.devices()) {
    const std::optional<int> index = indexOf(device, problem);
    if (!index)
      continue;
    if (device.has_launch_us() && index != search::host)
      problem.devices[*index].launchUs = device.launch_us();
    for (const Measured::Op &op : device.ops()) {
      search::Op &own = problem.graphs[op.graph()].ops[op.op()];
      if (op.has_fault() || !op.has_us() || !own.runsOn(*index))
        continue;
      own.costUs[*index] = op.us();
      own.estimatedOn &= ~(1U << *index);
    }
  }
}

std::vector<Constraint> faultConstraints(const Measured &measured, const search::Problem &problem) {
  std::vector<Constraint> constraints;
  for (const Measured::Device &device : measured.devices()) {
    const std::optional<int> index = indexOf(device, problem);
    if (!index)
      continue;
    const std::string &name = problem.devices[*index].name;
    if (!device.unusable().empty())
      constraints.push_back({text("{0} could not run this model when it was measured", name),
                             [device = *index](search::Problem &edited) {
                               for (search::Graph &graph : edited.graphs)
                                 for (search::Op &op : graph.ops)
                                   op.keepOff(device);
                             }});
    std::map<Measured::Fault, std::vector<std::pair<uint32_t, uint32_t>>> byFault;
    for (const Measured::Op &op : device.ops())
      if (op.has_fault())
        byFault[op.fault()].emplace_back(op.graph(), op.op());
    for (const auto &[fault, ops] : byFault)
      constraints.push_back(
          {text("no op runs on {0} that, as measured, {1} there", name, describeFault(fault)),
           [device = *index, ops](search::Problem &edited) {
             for (const auto &[graph, op] : ops)
               edited.graphs[graph].ops[op].keepOff(device);
           }});
  }
  return constraints;
}

llvm::StringRef describeFault(Measured::Fault fault) {
  switch (fault) {
  case Measured::FAULT_REFUSED:
    return "is refused";
  case Measured::FAULT_FAILS:
    return "fails";
  case Measured::FAULT_CRASHES:
    return "crashes";
  case Measured::FAULT_WRONG_VALUES:
    return "gives wrong values";
  default:
    return "is suspected of a fault";
  }
}

} // namespace tac
