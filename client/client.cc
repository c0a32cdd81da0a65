#include "client/client.h"

#include <absl/strings/str_cat.h>
#include <grpcpp/grpcpp.h>
#include <tac/v1/service.grpc.pb.h>

#include <optional>

namespace tac {
namespace {

using Stream = grpc::ClientReaderWriter<v1::PartitionRequest, v1::PartitionResponse>;

constexpr size_t chunkSize = size_t{1} << 20;

/// Faults of the request read as they would in process; the others name the server.
absl::Status fromGrpc(const grpc::Status &status, const std::string &address) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  if (status.ok() || code == absl::StatusCode::kInvalidArgument ||
      code == absl::StatusCode::kFailedPrecondition || code == absl::StatusCode::kResourceExhausted)
    return {code, status.error_message()};
  return {code, absl::StrCat("server ", address, ": ", status.error_message())};
}

/// A write fails once the server has answered, and the call's status then says why.
void send(Stream &stream, const v1::Job &job, std::string_view model) {
  v1::PartitionRequest request;
  *request.mutable_job() = job;
  bool isOpen = stream.Write(request);
  for (size_t done = 0; isOpen && done < model.size(); done += chunkSize) {
    request.mutable_model_chunk()->assign(model.substr(done, chunkSize));
    isOpen = stream.Write(request);
  }
  stream.WritesDone();
}

bool isPlainName(const std::string &name) {
  return !name.empty() && name.front() != '.' &&
         name.find_first_of(std::string_view("/\\\0", 3)) == std::string::npos;
}

absl::Status receive(Stream &stream, const Client::ArtifactHandler &onArtifact,
                     std::string &summary) {
  v1::PartitionResponse response;
  bool hasResponse = stream.Read(&response);
  const Client::ChunkSource chunks = [&](const Client::ChunkHandler &onChunk) {
    for (; hasResponse && response.has_chunk(); hasResponse = stream.Read(&response))
      onChunk(response.chunk());
  };
  while (hasResponse) {
    const std::optional<v1::Artifact> artifact =
        response.has_artifact() ? std::optional(response.artifact()) : std::nullopt;
    summary += response.summary_chunk();
    hasResponse = stream.Read(&response);
    if (!artifact)
      continue;
    if (artifact->kind() == v1::ARTIFACT_KIND_SPLIT && !isPlainName(artifact->file_name()))
      return absl::InternalError("the server sent a file whose name is a path");
    if (absl::Status status = onArtifact(*artifact, chunks); !status.ok())
      return status;
  }
  return absl::OkStatus();
}

} // namespace

Client::Client(std::string address) : address(std::move(address)) {
  grpc::ChannelArguments arguments;
  // A proxy that the environment names for downloads is no way to a build farm's own server.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  channel = grpc::CreateCustomChannel(this->address, grpc::InsecureChannelCredentials(), arguments);
}

absl::StatusOr<v1::JobSummary> Client::partition(const v1::Job &job, std::string_view model,
                                                 const ArtifactHandler &onArtifact) const {
  grpc::ClientContext context;
  const auto stub = v1::PartitionerService::NewStub(channel);
  const std::unique_ptr<Stream> stream = stub->Partition(&context);
  send(*stream, job, model);
  std::string summaryBytes;
  absl::Status status = receive(*stream, onArtifact, summaryBytes);
  if (!status.ok())
    context.TryCancel();
  status.Update(fromGrpc(stream->Finish(), address));
  if (!status.ok())
    return status;
  v1::JobSummary summary;
  if (!summary.ParseFromString(summaryBytes))
    return absl::InternalError("the server sent a summary that cannot be read");
  return summary;
}

absl::StatusOr<std::vector<v1::Profile>> Client::listProfiles() const {
  grpc::ClientContext context;
  v1::ListProfilesResponse response;
  const grpc::Status status =
      v1::PartitionerService::NewStub(channel)->ListProfiles(&context, {}, &response);
  if (!status.ok())
    return fromGrpc(status, address);
  return std::vector(response.profiles().begin(), response.profiles().end());
}

} // namespace tac
