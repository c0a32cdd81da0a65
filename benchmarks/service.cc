// Compares the CPU time of a request with that of its unavoidable parts:
// tac-service-benchmark MODEL.tflite...
//
// All times count the client, the server and its workers, in user and system mode.

#include "client/client.h"
#include "client/protocol.h"
#include "partitioner/job.h"
#include "tests/service/servers.h"

#include <grpcpp/grpcpp.h>
#include <llvm/Support/Path.h>
#include <tac/v1/service.grpc.pb.h>

namespace tac {
namespace {

constexpr size_t chunkSize = size_t{1} << 20;

/// Hashes what it gets, and then sends it back.
class Echo final : public v1::PartitionerService::Service {
public:
  using Stream = grpc::ServerReaderWriter<v1::PartitionResponse, v1::PartitionRequest>;

  grpc::Status Partition(grpc::ServerContext * /*context*/, Stream *stream) override {
    Digester digester;
    std::vector<v1::PartitionResponse> responses;
    for (v1::PartitionRequest request; stream->Read(&request);) {
      digester.add(request.model_chunk());
      responses.emplace_back().mutable_chunk()->swap(*request.mutable_model_chunk());
    }
    digester.finish();
    for (const v1::PartitionResponse &response : responses)
      stream->Write(response);
    return grpc::Status::OK;
  }
};

void serveEcho() {
  Echo echo;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .RegisterService(&echo)
                          .BuildAndStart();
  (llvm::outs() << "listening on 127.0.0.1:" << port << '\n').flush();
  server->Wait();
}

/// Each way of running ends with its bytes in `output`.
class Bench {
public:
  Bench() {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    echoStub = v1::PartitionerService::NewStub(grpc::CreateCustomChannel(
        echoServer.awaitOutput("listening on "), grpc::InsecureChannelCredentials(), arguments));
    job.set_format(v1::MODEL_FORMAT_TFLITE);
    job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  }

  void measure(llvm::StringRef name, llvm::StringRef bytes) {
    model = bytes;
    // The ways take turns, so that a change in the machine's load reaches all of them.
    std::array<std::vector<double>, 4> samples;
    for (int round = 0; round < 9; ++round) {
      samples[0].push_back(milliseconds(nullptr, [&] { runInProcess(); }));
      samples[1].push_back(milliseconds(&echoServer, [&] { runEcho(); }));
      samples[2].push_back(milliseconds(&server, [&] { request(/*isRepeat=*/false); }));
      samples[3].push_back(milliseconds(&server, [&] { request(/*isRepeat=*/true); }));
    }
    const auto median = [&](int way) {
      llvm::sort(samples[way]);
      return samples[way][samples[way].size() / 2];
    };
    llvm::outs() << text("| {0} | {1:F2} | {2:F2} | {3:F2} | {4:F2} | {5:F2} | {6:F2} |\n", name,
                         model.size() / 1e6, median(0), median(1), median(2),
                         median(2) / (median(0) + median(1)), median(3));
    llvm::outs().flush();
  }

private:
  static double milliseconds(const Process *other, llvm::function_ref<void()> run) {
    constexpr int repeats = 10;
    const double othersStart = other ? other->cpuSeconds() : 0;
    const std::clock_t start = std::clock();
    for (int count = 0; count < repeats; ++count)
      run();
    const double own = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    return (own + (other ? other->cpuSeconds() - othersStart : 0)) * 1000 / repeats;
  }

  void runInProcess() {
    output.clear();
    runJob(job, model, [&](const v1::Artifact & /*artifact*/, ContentWriter writer) {
      llvm::raw_string_ostream stream(output);
      stream.SetBuffered();
      return writer(stream);
    }).value();
  }

  void runEcho() {
    Digester().add(model).finish();
    grpc::ClientContext context;
    const auto stream = echoStub->Partition(&context);
    v1::PartitionRequest message;
    for (size_t done = 0; done < model.size(); done += chunkSize) {
      message.mutable_model_chunk()->assign(model.substr(done, chunkSize));
      stream->Write(message);
    }
    stream->WritesDone();
    output.clear();
    for (v1::PartitionResponse response; stream->Read(&response);)
      output += response.chunk();
    if (!stream->Finish().ok() || output.size() != model.size())
      llvm::reportFatalUsageError("the echo failed");
  }

  void request(bool isRepeat) {
    // A new key for the cache, with as good as the same work.
    if (!isRepeat)
      job.mutable_options()->set_effort(1 + (++requests * 1e-12));
    output.clear();
    const auto keep = [&](size_t, const v1::Artifact &, const Client::ChunkSource &chunks) {
      chunks([&](std::string_view chunk) { output += chunk; });
      return absl::OkStatus();
    };
    const Client::Reply reply = client.submit({job, model}, keep).value();
    if (reply.uploadedBytes != (isRepeat ? 0 : model.size()))
      llvm::reportFatalUsageError("a hit must upload nothing, and a miss the model");
  }

  // A small cache is soon full, as a farm's is, so each miss pays for an eviction too.
  Server server{{"--cache-size", "64MiB"}};
  Client client{server.address};
  Process echoServer{{"/proc/self/exe", "--echo"}};
  std::unique_ptr<v1::PartitionerService::Stub> echoStub;
  v1::Job job;
  llvm::StringRef model;
  std::string output;
  int requests = 0;
};

} // namespace
} // namespace tac

int main(int argc, char **argv) try {
  if (argc == 2 && argv[1] == std::string_view("--echo")) {
    tac::serveEcho();
    return 0;
  }
  tac::Bench bench;
  llvm::outs() << "| Model | MB | Job, ms | Echo, ms | Miss, ms | Miss / (job + echo) | Hit, ms |\n"
               << "| --- | --- | --- | --- | --- | --- | --- |\n";
  for (const char *path : llvm::ArrayRef(argv, argc).drop_front())
    bench.measure(llvm::sys::path::stem(path), tac::mapFile(path).value()->getBuffer());
  return 0;
} catch (const std::exception &error) {
  llvm::errs() << error.what() << '\n';
  return 1;
}
