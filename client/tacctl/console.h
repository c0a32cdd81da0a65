#pragma once

#include "worker/local_jobs.h"

#include <absl/status/status.h>
#include <llvm/Support/raw_ostream.h>

#include <stop_token>

namespace tac::cli {

class Clients;

inline absl::Status asUsage(const absl::Status &status) {
  return withKind(ErrorKind::Usage, status);
}

inline absl::Status badUsage(const std::string &message) {
  return asUsage(absl::InvalidArgumentError(message));
}

inline absl::Status gateFailed(const std::string &message) {
  return withKind(ErrorKind::Gate, absl::FailedPreconditionError(message));
}

/// What a command runs in. A worker gives each request one of its own.
struct Console {
  llvm::raw_ostream &out = llvm::outs();
  llvm::raw_ostream &err = llvm::errs();
  std::stop_token stop;
  /// Connections that outlive the command. May be null.
  Clients *clients = nullptr;
  /// Reads models and runs the jobs that go to no server.
  LocalJobs local;
  /// `--json` leaves the text for people in place, so that a library gets both from one run.
  bool addsTextToJson = false;

  bool printsText(bool asJson) const { return !asJson || addsTextToJson; }
};

} // namespace tac::cli
