#include "server/submission.h"

#include "server/cache_key.h"
#include "support/text.h"

namespace tac {
namespace {

absl::Status check(const v1::Submission &submission, const ServiceLimits &limits) {
  if (!versionMatches(submission.server_version(), serverVersion()))
    return absl::FailedPreconditionError(text("the server's version is {0}, not {1}",
                                              serverVersion(), quote(submission.server_version())));
  const std::string &hash = submission.model_digest().hash();
  if (submission.has_model_digest() &&
      (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos))
    return invalid("model_digest.hash must be 64 lowercase hexadecimal digits");
  if (std::cmp_greater(submission.profiles_size(), limits.profiles))
    return absl::ResourceExhaustedError(text("{0} profiles are over the server's limit of {1}",
                                             submission.profiles_size(), limits.profiles));
  // An effort above the most that any job allows is left for the job to refuse, as bad input.
  const v1::PartitionOptions &options = submission.job().options();
  const double effort = options.has_effort() ? options.effort() : 1;
  if (effort > limits.effort && effort <= ServiceLimits().effort)
    return absl::ResourceExhaustedError(
        text("the effort of {0} is over the server's limit of {1}", effort, limits.effort));
  return absl::OkStatus();
}

v1::Job jobFor(const v1::Submission &submission, int index) {
  v1::Job job = submission.job();
  if (submission.profiles().empty())
    return job;
  const v1::ProfileChoice &choice = submission.profiles(index);
  if (choice.has_profile())
    *job.mutable_options()->mutable_profile() = choice.profile();
  else
    job.mutable_options()->set_profile_name(choice.name());
  return job;
}

class SubmissionRun {
public:
  SubmissionRun(Call &call, const v1::Submission &submission, ModelSource source)
      : call(call), dispatcher(call.state.dispatcher), submission(submission), source(source),
        upload(dispatcher.space(), call.state.options.limits.modelBytes,
               submission.model_digest().size_bytes()) {}

  absl::Status run(ResultSink sink, Fetch fetch) {
    TAC_RETURN_IF_ERROR(check(submission, call.state.options.limits));
    TAC_RETURN_IF_ERROR(upload.checkSize(submission.model_digest().size_bytes()));
    call.modelHash = submission.model_digest().hash();
    if (fetch == Fetch::AtOnce || !submission.has_model_digest())
      TAC_RETURN_IF_ERROR(receiveModel());

    for (int index = 0; index < std::max(1, submission.profiles_size()); ++index) {
      TAC_ASSIGN_OR_RETURN(const Dispatcher::Outcome outcome, resultFor(index));
      ++(outcome.isCached ? call.cachedResults : call.computedResults);
      v1::ResultHeader header;
      header.set_profile_index(index);
      header.set_cached(outcome.isCached);
      header.set_checksum(outcome.result->checksum());
      TAC_RETURN_IF_ERROR(sink(header, *outcome.result));
    }
    return absl::OkStatus();
  }

private:
  absl::StatusOr<Dispatcher::Outcome> resultFor(int index) {
    const v1::Job job = jobFor(submission, index);
    const auto isCancelled = [&] { return call.isCancelled(); };
    // A model that comes later is checked against this digest.
    const CacheKeys keys(job, hasModel ? upload.digest() : submission.model_digest(),
                         call.cacheScope());
    absl::StatusOr<Dispatcher::Outcome> outcome = dispatcher.find(job, keys, isCancelled);
    if (outcome.ok() && !outcome->result) {
      if (!hasModel) {
        TAC_RETURN_IF_ERROR(dispatcher.queue().checkRoom());
        TAC_RETURN_IF_ERROR(receiveModel());
      }
      outcome = dispatcher.compute(job, upload, keys, isCancelled);
    }
    if (!outcome.ok() && !submission.profiles().empty())
      call.errorContext.profileIndex = index;
    return outcome;
  }

  absl::Status receiveModel() {
    hasModel = true;
    // Makes the file, even for an empty model.
    TAC_RETURN_IF_ERROR(upload.append(""));
    const absl::Status status = source(upload);
    call.uploadedBytes = upload.size();
    TAC_RETURN_IF_ERROR(status);
    // A broken stream looks like one that the client has closed.
    if (call.isCancelled())
      return absl::CancelledError("the client has gone");
    const v1::Digest &actual = upload.digest();
    const v1::Digest &claimed = submission.model_digest();
    call.modelHash = actual.hash();
    if (submission.has_model_digest() &&
        (actual.hash() != claimed.hash() || actual.size_bytes() != claimed.size_bytes()))
      return invalid("the model's digest is {0}/{1}, not {2}/{3}", actual.hash(),
                     actual.size_bytes(), claimed.hash(), claimed.size_bytes());
    return absl::OkStatus();
  }

  Call &call;
  Dispatcher &dispatcher;
  const v1::Submission &submission;
  ModelSource source;
  Upload upload;
  bool hasModel = false;
};

} // namespace

absl::Status checkFieldsAreKnown(const v1::Submission &submission) {
  v1::Submission known = submission;
  known.DiscardUnknownFields();
  if (known.ByteSizeLong() == submission.ByteSizeLong())
    return absl::OkStatus();
  return absl::UnimplementedError(
      text("the request has a field that is newer than this server, {0}", serverVersion()));
}

absl::Status serveSubmission(Call &call, const v1::Submission &submission, ModelSource source,
                             ResultSink sink, Fetch fetch) {
  call.errorContext.modelName = submission.job().model_name();
  return SubmissionRun(call, submission, source).run(sink, fetch);
}

} // namespace tac
