#include "worker/local_jobs.h"

#include "partitioner/options.h"
#include "support/text.h"
#include "worker/records.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <unistd.h>

namespace tac {
namespace {

/// Reads the records of a task from a pipe, while the worker writes them.
class RecordPipe {
public:
  RecordPipe(Worker &worker, Descriptor pipe, const Worker::IsCancelled &isCancelled)
      : worker(worker), pipe(std::move(pipe)), isCancelled(isCancelled) {}

  /// Passes each file to `sink`, and returns the summary.
  absl::StatusOr<v1::JobSummary> receive(ArtifactSink sink) {
    const auto copyChunks = [&](llvm::raw_ostream &stream) {
      for (; kind == RecordKind::Chunk; advance())
        stream << record;
      return status;
    };
    advance();
    for (v1::Artifact artifact; kind == RecordKind::Artifact && artifact.ParseFromString(record);) {
      advance();
      TAC_RETURN_IF_ERROR(status);
      TAC_RETURN_IF_ERROR(sink(artifact, copyChunks));
      TAC_RETURN_IF_ERROR(copyChunks(llvm::nulls()));
    }
    std::string bytes;
    for (; kind == RecordKind::Summary; advance())
      bytes += record;
    if (kind == RecordKind::Checksum)
      advance();
    TAC_RETURN_IF_ERROR(status);
    v1::JobSummary summary;
    if (kind || !summary.ParseFromString(bytes))
      return absl::InternalError("a worker's result cannot be read");
    return summary;
  }

private:
  /// Reads the next record. At the pipe's end, `kind` is empty and `status` is that of the task.
  void advance() {
    RecordHeader header{};
    if (read(bytesOf(header)) && header.size <= largestRecord) {
      kind = header.kind;
      record.resize(header.size);
      if (read({record.data(), record.size()}))
        return;
    }
    kind.reset();
    pipe = Descriptor();
    if (status.ok())
      status = worker.awaitVerdict(isCancelled);
  }

  bool read(llvm::MutableArrayRef<char> bytes) {
    while (!bytes.empty()) {
      status = worker.awaitInput(pipe.get(), isCancelled);
      if (!status.ok())
        return false;
      const ssize_t count =
          llvm::sys::RetryAfterSignal(-1, ::read, pipe.get(), bytes.data(), bytes.size());
      if (count <= 0)
        return false;
      bytes = bytes.drop_front(count);
    }
    return true;
  }

  Worker &worker;
  Descriptor pipe;
  const Worker::IsCancelled &isCancelled;
  std::optional<RecordKind> kind;
  std::string record;
  absl::Status status;
};

/// A worker maps a regular file itself. What came through a pipe is copied for it.
absl::StatusOr<ScratchFile> fileToMap(const ModelFile &model) {
  if (model.path != "-" && llvm::sys::fs::is_regular_file(model.path)) {
    Descriptor file(open(model.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.get() < 0)
      return absl::NotFoundError(
          text("cannot read {0}: {1}", quote(model.path), llvm::sys::StrError()));
    return ScratchFile(std::move(file));
  }
  TAC_ASSIGN_OR_RETURN(ScratchFile copy, ScratchFile::createInMemory());
  TAC_RETURN_IF_ERROR(copy.append(model.bytes));
  return copy;
}

absl::StatusOr<v1::JobSummary> runInWorker(WorkerPool &workers, Task task, const v1::Job &job,
                                           const ModelFile &model, ArtifactSink sink,
                                           const Worker::IsCancelled &isCancelled = {}) {
  TAC_ASSIGN_OR_RETURN(const ScratchFile input, fileToMap(model));
  v1::JobSummary summary;
  TAC_RETURN_IF_ERROR(workers.withWorker([&](Worker &worker) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      return absl::UnavailableError("cannot make a pipe: " + llvm::sys::StrError());
    fcntl(ends[0], F_SETPIPE_SZ, largestRecord);
    RecordPipe records(worker, Descriptor(ends[0]), isCancelled);
    TAC_RETURN_IF_ERROR(worker.submit(task, job, input, ScratchFile(Descriptor(ends[1]))));
    TAC_ASSIGN_OR_RETURN(summary, records.receive(sink));
    return absl::OkStatus();
  }));
  // The wait for a worker notices this only when it lasts.
  if (isCancelled && isCancelled())
    return absl::CancelledError("the job was cancelled");
  return summary;
}

/// A job that reads the model and writes nothing.
v1::Job readingJob(const ModelFile &model) {
  v1::Job job;
  job.set_model_name(modelNameFor(model.path));
  job.set_convert_only(true);
  return job;
}

absl::Status noFiles(const v1::Artifact & /*artifact*/, ContentWriter /*writer*/) {
  return absl::InternalError("got a file that was not asked for");
}

} // namespace

bool LocalJobs::isolates(const ModelFile &model) const {
  return workers && (isolatesEveryModel || needsIsolation(model.bytes));
}

absl::StatusOr<v1::JobSummary> LocalJobs::run(const v1::Job &job, const ModelFile &model,
                                              ArtifactSink sink,
                                              const std::function<bool()> &isCancelled) const {
  return isolates(model) ? runInWorker(*workers, Task::RunJob, job, model, sink, isCancelled)
                         : runJob(job, model.bytes, sink, isCancelled);
}

absl::StatusOr<v1::Plan> LocalJobs::readStoredPlan(const ModelFile &model) const {
  if (!isolates(model))
    return tac::readStoredPlan(model.bytes, model.path);
  TAC_ASSIGN_OR_RETURN(
      const v1::JobSummary summary,
      runInWorker(*workers, Task::ReadStoredPlan, readingJob(model), model, noFiles));
  return summary.plan();
}

absl::Status LocalJobs::checkSafeToRead(const ModelFile &model) const {
  if (!isolates(model))
    return absl::OkStatus();
  return runInWorker(*workers, Task::RunJob, readingJob(model), model, noFiles).status();
}

} // namespace tac
