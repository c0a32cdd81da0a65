#include "worker/task.h"

#include "formats/registry.h"
#include "partitioner/job.h"
#include "support/proto_io.h"
#include "worker/records.h"

namespace tac {

absl::Status runTask(Task task, const v1::Job &job, llvm::StringRef model, const JobLimits &limits,
                     const ScratchFile &output, const std::function<bool()> &isCancelled) {
  RecordWriter records(output, isCancelled);
  const auto store = [&](const v1::Artifact &artifact, ContentWriter writer) {
    records.start(RecordKind::Artifact) << toBytes(artifact);
    return writer(records.start(RecordKind::Chunk));
  };
  v1::JobSummary summary;
  if (task == Task::RunJob) {
    TAC_ASSIGN_OR_RETURN(summary, runJob(job, model, store, isCancelled, limits));
  } else {
    TAC_ASSIGN_OR_RETURN(*summary.mutable_plan(), readStoredPlan(model, job.model_name()));
  }
  records.start(RecordKind::Summary) << toBytes(summary);
  return records.finish();
}

bool needsIsolation(llvm::StringRef model) { return detectFormat(model).needsIsolation; }

} // namespace tac
