#pragma once

#include "partitioner/job.h"

#include <llvm/Support/ErrorHandling.h>

namespace tac {

/// Reads `model` and writes it as `format`. Dies if the tool reports a fault of its own.
inline absl::StatusOr<std::string> rewrite(llvm::StringRef model, v1::ModelFormat format,
                                           bool partition) {
  v1::Job job;
  job.set_convert_only(!partition);
  job.set_format(format);
  job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  job.mutable_options()->set_effort(0);
  // Half of the inputs take each way. The optimizer would refuse an ONNX model.
  if (partition && format != v1::MODEL_FORMAT_ONNX && model.size() / 4 % 2 == 0)
    job.mutable_optimize();
  else
    job.set_preview_optimization(partition);
  std::string bytes;
  const auto keep = [&](const v1::Artifact & /*artifact*/, ContentWriter writer) {
    llvm::raw_string_ostream stream(bytes);
    return writer(stream);
  };
  const absl::Status status = runJob(job, model, keep).status();
  if (absl::IsInternal(status))
    llvm::reportFatalInternalError(messageOf(status));
  TAC_RETURN_IF_ERROR(status);
  return bytes;
}

/// Whatever the tool writes, it must read again. Returns whether it wrote anything.
inline bool checkRoundTrip(llvm::StringRef model, v1::ModelFormat format, bool partition) {
  const absl::StatusOr<std::string> written = rewrite(model, format, partition);
  if (!written.ok())
    return false;
  const absl::Status status = rewrite(*written, format, /*partition=*/false).status();
  if (absl::IsInvalidArgument(status))
    llvm::reportFatalInternalError("cannot read what was written: " + messageOf(status));
  return true;
}

} // namespace tac
