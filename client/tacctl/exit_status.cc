#include "client/tacctl/exit_status.h"

#include "client/report/colors.h"
#include "support/status.h"

namespace tac::cli {

int exitStatusFor(const absl::Status &status) {
  if (status.ok())
    return 0;
  switch (kindOf(status)) {
  case ErrorKind::Usage:
    return exitBadUsage;
  case ErrorKind::Server:
    return exitServerFailed;
  case ErrorKind::Gate:
    return exitGateFailed;
  case ErrorKind::BadInput:
  case ErrorKind::OutOfRoom:
    break;
  }
  return exitBadInput;
}

void printError(const absl::Status &status, const Console &console) {
  console.out.flush();
  console.err << "tacctl: " << report::bad("error: ") << messageOf(status) << '\n';
}

} // namespace tac::cli
