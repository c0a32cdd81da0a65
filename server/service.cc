#include "server/service.h"

#include "hardware/profile.h"
#include "server/cache_key.h"
#include "server/submission.h"

namespace tac {
namespace {

using Stream = PartitionerService::PartitionStream;

constexpr uint64_t largestSmallAnswer = uint64_t{16} << 20;

/// Lets small messages share a packet.
class Sender {
public:
  Sender(Call &call, Stream &stream) : call(call), stream(stream) {}

  absl::Status send(const v1::PartitionResponse &message, bool mustLeaveNow) {
    constexpr size_t frameHeader = 5;
    held += frameHeader + message.ByteSizeLong();
    if (!mustLeaveNow && held < mostHeld)
      return call.write(stream, message, grpc::WriteOptions().set_buffer_hint());
    held = 0;
    return call.write(stream, message);
  }

private:
  /// A buffered write blocks for good if it overfills gRPC's buffer of 64 KiB, or if it is the
  /// call's first write.
  static constexpr size_t mostHeld = 32 << 10;

  Call &call;
  Stream &stream;
  size_t held = mostHeld;
};

absl::Status partition(Call &call, Stream &stream) {
  v1::PartitionRequest request;
  if (!call.read(stream, request) || !(request.has_job() || request.has_submission()))
    return invalid("the first message must hold the job or a submission");
  const bool isBareJob = request.has_job();
  v1::Submission submission;
  if (isBareJob) {
    submission.mutable_job()->Swap(request.mutable_job());
  } else {
    submission.Swap(request.mutable_submission());
    TAC_RETURN_IF_ERROR(checkFieldsAreKnown(submission));
  }

  Sender sender(call, stream);
  const auto receiveModel = [&](Upload &upload) {
    v1::PartitionResponse wanted;
    wanted.mutable_model_wanted();
    if (!isBareJob)
      TAC_RETURN_IF_ERROR(sender.send(wanted, /*mustLeaveNow=*/true));
    while (call.read(stream, request)) {
      if (!request.has_model_chunk())
        return invalid("each message after the first must hold a chunk of the model");
      TAC_RETURN_IF_ERROR(upload.append(request.model_chunk()));
    }
    return absl::OkStatus();
  };
  const auto send = [&](const v1::ResultHeader &header, const Result &result) {
    v1::PartitionResponse first;
    *first.mutable_result() = header;
    if (!isBareJob)
      TAC_RETURN_IF_ERROR(sender.send(first, /*mustLeaveNow=*/false));
    return result.read([&](const v1::PartitionResponse &message, bool isLast) {
      return sender.send(message, isLast);
    });
  };
  return serveSubmission(call, submission, receiveModel, send);
}

absl::Status collect(const Result &result, v1::PartitionSmallResponse::Result &whole) {
  std::string summary;
  std::string *contents = &summary;
  TAC_RETURN_IF_ERROR(result.read([&](const v1::PartitionResponse &message, bool /*isLast*/) {
    if (message.has_artifact()) {
      v1::PartitionSmallResponse::File &file = *whole.add_files();
      *file.mutable_artifact() = message.artifact();
      contents = file.mutable_contents();
    }
    *contents += message.chunk();
    summary += message.summary_chunk();
    return absl::OkStatus();
  }));
  if (!whole.mutable_summary()->ParseFromString(summary))
    return absl::InternalError("the job's summary cannot be read");
  return absl::OkStatus();
}

absl::Status partitionSmall(Call &call, PartitionerService::SmallStream &stream) {
  v1::PartitionSmallRequest request;
  if (!call.read(stream, request))
    return invalid("the request cannot be read");
  v1::Submission submission;
  submission.mutable_job()->Swap(request.mutable_job());
  submission.mutable_profiles()->Swap(request.mutable_profiles());
  submission.set_server_version(request.server_version());
  const bool isLookUp = request.has_model_digest() && request.model().empty();
  if (request.has_model_digest())
    *submission.mutable_model_digest() = request.model_digest();
  TAC_RETURN_IF_ERROR(checkFieldsAreKnown(submission));

  const auto giveModel = [&](Upload &upload) {
    return isLookUp ? absl::NotFoundError("the result is not cached; send the model")
                    : upload.append(request.model());
  };
  v1::PartitionSmallResponse response;
  uint64_t size = 0;
  const auto keep = [&](const v1::ResultHeader &header, const Result &result) {
    size += result.size();
    if (size > largestSmallAnswer)
      return absl::ResourceExhaustedError(
          "the answer is over PartitionSmall's limit of 16 MiB; use Partition");
    v1::PartitionSmallResponse::Result &whole = *response.add_results();
    whole.set_cached(header.cached());
    return collect(result, whole);
  };
  TAC_RETURN_IF_ERROR(
      serveSubmission(call, submission, giveModel, keep, isLookUp ? Fetch::OnMiss : Fetch::AtOnce));
  return call.write(stream, response);
}

} // namespace

PartitionerService::PartitionerService() : PartitionerService(ServiceOptions()) {}

PartitionerService::PartitionerService(ServiceOptions options)
    : shared(std::make_unique<ServiceState>(std::move(options))) {}

PartitionerService::~PartitionerService() = default;

grpc::Status PartitionerService::Partition(grpc::ServerContext *context, PartitionStream *stream) {
  return Call::handle(*shared, *context, "Partition",
                      [&](Call &call) { return partition(call, *stream); });
}

grpc::Status PartitionerService::StreamedPartitionSmall(grpc::ServerContext *context,
                                                        SmallStream *stream) {
  return Call::handle(*shared, *context, "PartitionSmall",
                      [&](Call &call) { return partitionSmall(call, *stream); });
}

grpc::Status PartitionerService::ListProfiles(grpc::ServerContext *context,
                                              const v1::ListProfilesRequest * /*request*/,
                                              v1::ListProfilesResponse *response) {
  return Call::handle(*shared, *context, "ListProfiles", [&](Call & /*call*/) {
    TAC_ASSIGN_OR_RETURN(const std::vector<v1::Profile> all, allBuiltinProfiles());
    response->mutable_profiles()->Add(all.begin(), all.end());
    return absl::OkStatus();
  });
}

grpc::Status PartitionerService::GetServerInfo(grpc::ServerContext *context,
                                               const v1::GetServerInfoRequest * /*request*/,
                                               v1::GetServerInfoResponse *response) {
  return Call::handle(*shared, *context, "GetServerInfo", [&](Call & /*call*/) {
    const ServiceLimits &own = shared->options.limits;
    response->set_version(serverVersion());
    v1::GetServerInfoResponse::Limits &limits = *response->mutable_limits();
    limits.set_model_bytes(own.modelBytes);
    limits.set_ops(own.job.ops);
    limits.set_nesting(own.job.nesting);
    limits.set_tensor_bytes(own.job.tensorBytes);
    limits.set_effort(own.effort);
    limits.set_profiles(own.profiles);
    limits.set_result_bytes(own.resultBytes);
    limits.set_job_memory_bytes(own.jobMemoryBytes);
    limits.set_job_seconds(own.jobTime.count());
    return absl::OkStatus();
  });
}

} // namespace tac
