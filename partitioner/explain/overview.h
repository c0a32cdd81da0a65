#pragma once

// An overview is an explanation for a reader who lists no ops. It has the fixes and the other
// findings, but no partitions. Of the host's ops it describes the slowest of each type, and gives
// only the type and the cost of the others.

#include <tac/v1/explanation.pb.h>

namespace tac {

/// A rule with only this device asks for an overview. A server that predates overviews ignores the
/// device, and so lists every op.
constexpr const char *overviewDevice = "host";

inline void askForOverview(v1::ExplainOptions &options) {
  options.add_ops()->set_device(overviewDevice);
}

inline bool asksForOverview(const v1::ExplainOptions &options) {
  v1::ExplainOptions overview;
  askForOverview(overview);
  return options.SerializeAsString() == overview.SerializeAsString();
}

} // namespace tac
