#include "client/client.h"

#include "client/protocol.h"
#include "client/replicas.h"

namespace tac {
namespace {

constexpr size_t chunkSize = size_t{1} << 20;

/// Yields each message of a call's results exactly once. If a server fails, this asks another, and
/// skips the messages that it has already yielded.
class Answer {
public:
  Answer(const Replicas &replicas, const Client::Request &request, Client::Reply &reply)
      : request(request), reply(reply), digest(Digester().add(request.model).finish()),
        serverVersion(replicas.options.serverVersion),
        attempts(replicas, std::hash<std::string>()(digest.hash()), request.id, request.stop) {}

  /// Returns null at the end. `finish` then tells whether the answer was complete.
  const v1::PartitionResponse *next() {
    while (!isOver) {
      if (!stream)
        open();
      if (!stream->Read(&response))
        endAttempt();
      else if (response.has_model_wanted())
        upload();
      else if (response.has_result() && !isSameResult(response.result()))
        abandon(absl::AbortedError("a server failed in mid-answer, and the next one has another "
                                   "result; is it another version?"));
      else if (++read > passedOn)
        break;
    }
    passedOn = read;
    return isOver ? nullptr : &response;
  }

  void abandon(absl::Status reason) {
    if (stream) {
      context->TryCancel();
      stream->Finish();
      stream.reset();
    }
    // The first error wins: a handler may fail only because a broken stream gave it half of a file.
    status.Update(std::move(reason));
    isOver = true;
  }

  absl::Status finish() {
    reply.attempts = attempts.count();
    return status;
  }

private:
  void open() {
    read = 0;
    context = &attempts.begin();
    context->set_initial_metadata_corked(true);
    stream = attempts.stub().Partition(context);
    v1::PartitionRequest first;
    if (sendsBareJob) {
      *first.mutable_job() = request.job;
    } else {
      v1::Submission &submission = *first.mutable_submission();
      *submission.mutable_job() = request.job;
      *submission.mutable_model_digest() = digest;
      submission.mutable_profiles()->Add(request.profiles.begin(), request.profiles.end());
      submission.set_server_version(serverVersion);
    }
    if (stream->Write(first) && sendsBareJob)
      upload();
  }

  /// A write fails once the server has answered, and the call's status then says why.
  void upload() {
    v1::PartitionRequest message;
    for (size_t done = 0; done < request.model.size(); done += chunkSize) {
      message.mutable_model_chunk()->assign(request.model.substr(done, chunkSize));
      const bool isLast = done + chunkSize >= request.model.size();
      if (!stream->Write(message,
                         isLast ? grpc::WriteOptions().set_last_message() : grpc::WriteOptions()))
        return;
      reply.uploadedBytes += message.model_chunk().size();
    }
    if (request.model.empty())
      stream->WritesDone();
  }

  bool isSameResult(const v1::ResultHeader &header) {
    return checksums.try_emplace(read, header.checksum()).first->second == header.checksum();
  }

  void endAttempt() {
    status = attempts.end(stream->Finish());
    stream.reset();
    // The first release knows no submissions, and its answers cannot be resumed.
    if (!sendsBareJob && absl::IsInvalidArgument(status) && attempts.serverVersion().empty() &&
        request.profiles.empty() && passedOn == 0)
      sendsBareJob = true;
    else
      isOver = status.ok() || (sendsBareJob && passedOn > 0) || !attempts.shouldRetry(status);
    if (!isOver)
      status = absl::OkStatus();
  }

  const Client::Request &request;
  Client::Reply &reply;
  v1::Digest digest;
  std::string serverVersion;
  Attempts attempts;
  grpc::ClientContext *context = nullptr;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PartitionRequest, v1::PartitionResponse>> stream;
  v1::PartitionResponse response;
  /// The results' checksums, by the position of their headers among the messages.
  std::map<size_t, std::string> checksums;
  size_t read = 0;
  size_t passedOn = 0;
  bool sendsBareJob = false;
  bool isOver = false;
  absl::Status status;
};

bool isSafe(const v1::Artifact &artifact) {
  const std::string &name = artifact.file_name();
  if (name.empty())
    return artifact.kind() != v1::ARTIFACT_KIND_SPLIT;
  return name.front() != '.' &&
         name.find_first_of(std::string_view("/\\\0", 3)) == std::string::npos;
}

absl::Status receive(Answer &answer, const Client::ProfileArtifactHandler &onArtifact,
                     std::vector<std::string> &summaries, bool &isCached) {
  const v1::PartitionResponse *response = answer.next();
  const Client::ChunkSource chunks = [&](const Client::ChunkHandler &onChunk) {
    for (; response && response->has_chunk(); response = answer.next())
      onChunk(response->chunk());
  };
  isCached = response && response->has_result();
  size_t profile = 0;
  while (response) {
    if (response->has_result()) {
      profile = response->result().profile_index();
      isCached = isCached && response->result().cached();
    }
    if (profile >= summaries.size())
      return absl::InternalError("the server sent a result that was not asked for");
    const std::optional<v1::Artifact> artifact =
        response->has_artifact() ? std::optional(response->artifact()) : std::nullopt;
    summaries[profile] += response->summary_chunk();
    response = answer.next();
    if (!artifact)
      continue;
    if (!isSafe(*artifact))
      return absl::InternalError("the server sent a file whose name is a path");
    if (absl::Status status = onArtifact(profile, *artifact, chunks); !status.ok())
      return status;
  }
  return absl::OkStatus();
}

template <typename Request, typename Response>
absl::StatusOr<Response>
ask(const Replicas &replicas,
    grpc::Status (v1::PartitionerService::Stub::*method)(grpc::ClientContext *, const Request &,
                                                         Response *)) {
  if (!replicas.status.ok())
    return replicas.status;
  for (Attempts attempts(replicas, 0);;) {
    Response response;
    absl::Status status = attempts.end((attempts.stub().*method)(&attempts.begin(), {}, &response));
    if (status.ok())
      return response;
    if (!attempts.shouldRetry(status))
      return status;
  }
}

} // namespace

Client::Client(std::string address) : Client(ClientOptions{.addresses = {std::move(address)}}) {}

Client::Client(ClientOptions options) : replicas(std::make_shared<Replicas>(std::move(options))) {}

absl::StatusOr<Client::Reply> Client::submit(const Request &request,
                                             const ProfileArtifactHandler &onArtifact) const {
  if (!replicas->status.ok())
    return replicas->status;
  Reply reply;
  Answer answer(*replicas, request, reply);
  std::vector<std::string> summaries(std::max<size_t>(1, request.profiles.size()));
  if (absl::Status status = receive(answer, onArtifact, summaries, reply.isCached); !status.ok())
    answer.abandon(std::move(status));
  if (absl::Status status = answer.finish(); !status.ok())
    return status;
  for (const std::string &summary : summaries)
    if (!reply.summaries.emplace_back().ParseFromString(summary))
      return absl::InternalError("the server sent a summary that cannot be read");
  return reply;
}

absl::StatusOr<v1::JobSummary> Client::partition(const v1::Job &job, std::string_view model,
                                                 const ArtifactHandler &onArtifact) const {
  absl::StatusOr<Reply> reply =
      submit({.job = job, .model = model},
             [&](size_t /*profile*/, const v1::Artifact &artifact, const ChunkSource &chunks) {
               return onArtifact(artifact, chunks);
             });
  if (!reply.ok())
    return reply.status();
  return std::move(reply->summaries.front());
}

absl::StatusOr<std::vector<v1::Profile>> Client::listProfiles() const {
  const auto response = ask(*replicas, &v1::PartitionerService::Stub::ListProfiles);
  if (!response.ok())
    return response.status();
  return std::vector(response->profiles().begin(), response->profiles().end());
}

absl::StatusOr<v1::GetServerInfoResponse> Client::serverInfo() const {
  return ask(*replicas, &v1::PartitionerService::Stub::GetServerInfo);
}

} // namespace tac
