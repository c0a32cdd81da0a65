#include "cost_models/calibration/report_devices.h"

#include "hardware/profile.h"
#include "support/text.h"

#include <map>
#include <set>

namespace tac {
namespace {

constexpr int host = 0;

bool isDelegated(const TimedNode &row) { return row.kind != TimedNode::Kind::Operator; }

/// The kinds whose delegates have no other back end. Qualcomm's, for one, also drives GPUs.
bool isCertain(DeviceKind kind) { return kind == DeviceKind::Gpu || kind == DeviceKind::Dsp; }

absl::StatusOr<int> deviceOf(const TimedNode &row, const v1::Profile &profile,
                             llvm::StringRef accelerator, bool isOnlyAccelerator) {
  if (row.device == DeviceKind::Host)
    return host;
  const llvm::StringRef usualName = acceleratorName(row.device);
  if (isCertain(row.device) && (accelerator.empty() || !isOnlyAccelerator))
    if (const absl::StatusOr<int> usual = findDeviceIndex(profile, usualName); usual.ok())
      return usual;
  if (accelerator.empty())
    return invalid("{0} ran on a delegate, so --device must name its device", quote(row.type));

  TAC_ASSIGN_OR_RETURN(const int device, findDeviceIndex(profile, accelerator));
  const bool isOtherKind = device == host ||
                           sameName(accelerator, row.device == DeviceKind::Gpu ? "DSP" : "GPU") ||
                           (row.device == DeviceKind::Gpu && sameName(accelerator, "NPU"));
  if (isCertain(row.device) && isOtherKind)
    return invalid("{0} ran on a {1}, but --device names {2}", quote(row.type), usualName,
                   profile.devices(device).name());
  return device;
}

} // namespace

absl::StatusOr<std::vector<DelegatedTime>> delegatedTimes(llvm::ArrayRef<TimedNode> rows,
                                                          const v1::Profile &profile,
                                                          llvm::StringRef accelerator) {
  if (!accelerator.empty())
    TAC_RETURN_IF_ERROR(findDeviceIndex(profile, accelerator).status());
  std::set<DeviceKind> accelerators;
  for (const TimedNode &row : rows)
    if (isDelegated(row) && row.device != DeviceKind::Host)
      accelerators.insert(row.device);

  std::map<int, DelegatedTime> ofNodes;
  std::map<int, DelegatedTime> ofKernels;
  std::optional<int> previous;
  for (const TimedNode &row : rows) {
    if (row.subgraph != 0)
      continue;
    if (!isDelegated(row)) {
      previous.reset();
      continue;
    }
    TAC_ASSIGN_OR_RETURN(const int device,
                         deviceOf(row, profile, accelerator, accelerators.size() == 1));
    const bool isNode = row.kind == TimedNode::Kind::DelegateNode;
    DelegatedTime &time = (isNode ? ofNodes : ofKernels)[device];
    time.device = device;
    time.microseconds += row.usPerCall * row.calls;
    time.includesTransfers = isNode;
    time.partitions += isNode || previous != device ? 1 : 0;
    previous = device;
  }
  // A node's time includes that of its kernels, so `merge` must keep the node's.
  ofNodes.merge(ofKernels);
  const auto times = llvm::make_second_range(ofNodes);
  return std::vector(times.begin(), times.end());
}

} // namespace tac
