#pragma once

#include "device/lab.h"

#include <tac/v1/run.pb.h>

namespace tac::device {

/// Checks a subject against the lab's reference, times it in turns with the stock settings of the
/// file `original`, and profiles it. `plan` is the one in its file, and null for a split model.
absl::StatusOr<v1::RunReport> reportRun(Lab &lab, const Subject &subject, const v1::Plan *plan,
                                        const std::string &original, bool isTimed);

} // namespace tac::device
