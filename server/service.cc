#include "server/service.h"

#include "hardware/profile.h"
#include "partitioner/job.h"
#include "server/upload.h"
#include "support/proto_io.h"
#include "support/text.h"

namespace tac {
namespace {

using Stream = PartitionerService::PartitionStream;

constexpr size_t chunkSize = size_t{1} << 20;

grpc::Status toGrpc(const absl::Status &status) {
  // The message travels percent-encoded in a header, and headers may total 8 KiB.
  constexpr size_t longest = 2000;
  return {static_cast<grpc::StatusCode>(status.code()),
          printable(messageOf(status).take_front(longest))};
}

/// Sends what is written to it as one field of the responses, in chunks.
class ChunkStream final : public llvm::raw_ostream {
public:
  using Field = std::string *(v1::PartitionResponse::*)();

  ChunkStream(Stream &stream, Field field) : stream(stream), field(field) {
    SetBufferSize(chunkSize);
  }

  absl::Status finish() {
    flush();
    return isOpen ? absl::OkStatus() : absl::CancelledError("the client has gone");
  }

private:
  void write_impl(const char *data, size_t size) override {
    position += size;
    for (size_t done = 0; done < size && isOpen; done += chunkSize) {
      (response.*field)()->assign(data + done, std::min(chunkSize, size - done));
      isOpen = stream.Write(response);
    }
  }
  uint64_t current_pos() const override { return position; }

  Stream &stream;
  Field field;
  v1::PartitionResponse response;
  uint64_t position = 0;
  bool isOpen = true;
};

absl::StatusOr<v1::Job> receive(Stream &stream, Upload &upload) {
  v1::PartitionRequest request;
  if (!stream.Read(&request) || !request.has_job())
    return invalid("the first message must hold the job");
  v1::Job job = std::move(*request.mutable_job());
  while (stream.Read(&request)) {
    if (!request.has_model_chunk())
      return invalid("each message after the first must hold a chunk of the model");
    TAC_RETURN_IF_ERROR(upload.append(request.model_chunk()));
  }
  return job;
}

absl::Status partition(grpc::ServerContext &context, Stream &stream) {
  Upload upload;
  TAC_ASSIGN_OR_RETURN(const v1::Job job, receive(stream, upload));
  TAC_ASSIGN_OR_RETURN(const llvm::StringRef model, upload.bytes());
  if (context.IsCancelled())
    return absl::CancelledError("the client has gone");

  ChunkStream contents(stream, &v1::PartitionResponse::mutable_chunk);
  const auto send = [&](const v1::Artifact &artifact, ContentWriter writer) {
    v1::PartitionResponse header;
    *header.mutable_artifact() = artifact;
    stream.Write(header);
    absl::Status status = writer(contents);
    status.Update(contents.finish());
    return status;
  };
  TAC_ASSIGN_OR_RETURN(const v1::JobSummary summary,
                       runJob(job, model, send, [&] { return context.IsCancelled(); }));
  ChunkStream summaryStream(stream, &v1::PartitionResponse::mutable_summary_chunk);
  summaryStream << toBytes(summary);
  return summaryStream.finish();
}

} // namespace

grpc::Status PartitionerService::Partition(grpc::ServerContext *context, PartitionStream *stream) {
  return toGrpc(partition(*context, *stream));
}

grpc::Status PartitionerService::ListProfiles(grpc::ServerContext * /*context*/,
                                              const v1::ListProfilesRequest * /*request*/,
                                              v1::ListProfilesResponse *response) {
  for (const llvm::StringRef name : builtinProfileNames()) {
    const absl::StatusOr<const v1::Profile *> profile = builtinProfile(name);
    if (!profile.ok())
      return toGrpc(profile.status());
    *response->add_profiles() = **profile;
  }
  return grpc::Status::OK;
}

} // namespace tac
