#include "tests/service/jobs.h"

#include "partitioner/job.h"
#include "support/proto_io.h"

namespace tac {

Case::Case(v1::Job givenJob, std::string givenModel)
    : job(std::move(givenJob)), model(std::move(givenModel)) {
  std::string bytes;
  const auto summary = runJob(job, model, [&](const v1::Artifact &artifact, ContentWriter writer) {
    llvm::raw_string_ostream stream(bytes);
    return writer(stream << toBytes(artifact));
  });
  if (summary.ok())
    expected = bytes + toBytes(*summary);
  else
    expected = summary.status();
}

v1::Job jobFor(v1::ModelFormat format, const std::string &profile) {
  v1::Job job;
  job.set_format(format);
  job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  job.add_artifacts(v1::ARTIFACT_KIND_PLAN);
  job.mutable_options()->set_profile_name(profile);
  return job;
}

std::string example(const std::string &name) {
  return readTextFile(TAC_SOURCE_DIR "/examples/" + name).value();
}

std::string heavyModel(int mebibytes) {
  const std::string source = text(R"(
    func.func @main(%x: tensor<{0}x262144xf32>) -> tensor<{0}x262144xf32> {{
      %w = arith.constant dense<1.5> : tensor<{0}x262144xf32>
      %y = tfl.add %x, %w {{fused_activation_function = "NONE"} : tensor<{0}x262144xf32>
      return %y : tensor<{0}x262144xf32>
    })",
                                  mebibytes);
  v1::Job job;
  job.set_convert_only(true);
  job.set_format(v1::MODEL_FORMAT_TFLITE);
  job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  std::string bytes;
  runJob(job, source, [&](const v1::Artifact & /*artifact*/, ContentWriter writer) {
    llvm::raw_string_ostream stream(bytes);
    return writer(stream);
  }).value();
  return bytes;
}

absl::StatusOr<Received> receive(const Client &client, const Client::Request &request,
                                 const std::function<void()> &afterChunk) {
  Received received;
  received.bytes.resize(std::max<size_t>(1, request.profiles.size()));
  const auto keep = [&](size_t profile, const v1::Artifact &artifact,
                        const Client::ChunkSource &chunks) {
    received.bytes[profile] += toBytes(artifact);
    chunks([&](std::string_view chunk) {
      received.bytes[profile] += chunk;
      afterChunk();
    });
    return absl::OkStatus();
  };
  TAC_ASSIGN_OR_RETURN(received.reply, client.submit(request, keep));
  for (const auto [bytes, summary] : llvm::zip_equal(received.bytes, received.reply.summaries))
    bytes += toBytes(summary);
  return received;
}

} // namespace tac
