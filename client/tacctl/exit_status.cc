#include "client/tacctl/exit_status.h"

#include "client/report/colors.h"
#include "support/status.h"

namespace tac::cli {

bool isServerFault(absl::StatusCode code) {
  using enum absl::StatusCode;
  return !llvm::is_contained({kOk, badUsage, gateFailed, kInvalidArgument, kFailedPrecondition,
                              kResourceExhausted, kNotFound, kDataLoss},
                             code);
}

int exitStatusFor(const absl::Status &status, bool usedServer) {
  if (status.ok())
    return 0;
  if (status.code() == badUsage)
    return exitBadUsage;
  if (status.code() == gateFailed)
    return exitGateFailed;
  return usedServer && isServerFault(status.code()) ? exitServerFailed : exitBadInput;
}

void printError(const absl::Status &status, const Console &console) {
  console.out.flush();
  console.err << "tacctl: " << report::bad("error: ") << messageOf(status) << '\n';
}

} // namespace tac::cli
