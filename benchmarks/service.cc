// Compares the CPU time of a request with that of its unavoidable parts:
// tac-service-benchmark MODEL.tflite...
//
// All times count the client, the server and its workers, in user and system mode.

#include "client/client.h"
#include "client/protocol.h"
#include "partitioner/job.h"
#include "tests/service/servers.h"

#include <absl/synchronization/mutex.h>
#include <grpcpp/grpcpp.h>
#include <llvm/Support/Path.h>
#include <tac/v1/service.grpc.pb.h>

#include <random>

namespace tac {
namespace {

constexpr size_t chunkSize = size_t{1} << 20;
constexpr int rounds = 9;
constexpr int repeats = 10;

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
  // As in tac-server.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  Echo echo;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .RegisterService(&echo)
                          .BuildAndStart();
  (llvm::outs() << "listening on 127.0.0.1:" << port << '\n').flush();
  server->Wait();
}

enum Way : std::uint8_t { InProcess, Echoed, Miss, Hit, WayCount };

struct Model {
  std::string name;
  std::unique_ptr<llvm::MemoryBuffer> file;
  /// For each way and round, the mean time in milliseconds.
  std::array<std::array<double, rounds>, WayCount> times{};
};

void printTable(llvm::MutableArrayRef<Model> models) {
  using Times = std::array<double, WayCount>;
  const auto printRow = [](llvm::StringRef name, size_t bytes, const Times &ms) {
    llvm::outs() << text("| {0} | {1:F2} | {2:F2} | {3:F2} | {4:F2} | {5:F2} | {6:F2} |\n", name,
                         bytes / 1e6, ms[InProcess], ms[Echoed], ms[Miss],
                         ms[Miss] / (ms[InProcess] + ms[Echoed]), ms[Hit]);
  };
  llvm::outs() << "| Model | MB | Job, ms | Echo, ms | Miss, ms | Miss / (job + echo) | Hit, ms |\n"
               << "| --- | --- | --- | --- | --- | --- | --- |\n";
  Times totals{};
  size_t bytes = 0;
  for (Model &model : models) {
    Times medians{};
    for (auto [times, median, total] : llvm::zip(model.times, medians, totals)) {
      llvm::sort(times);
      total += median = times[rounds / 2];
    }
    bytes += model.file->getBufferSize();
    printRow(model.name, model.file->getBufferSize(), medians);
  }
  if (models.size() > 1)
    printRow("all", bytes, totals);
}

/// Each way of running ends with its bytes in `output`.
class Bench {
public:
  explicit Bench(size_t modelBytes) : server({"--cache-size", std::to_string(3 * modelBytes)}) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    echoStub = v1::PartitionerService::NewStub(grpc::CreateCustomChannel(
        echoServer.awaitOutput("listening on "), grpc::InsecureChannelCredentials(), arguments));
    job.set_format(v1::MODEL_FORMAT_TFLITE);
    job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  }

  /// The models come in random order, as in a farm. The ways take turns, so that a change in the
  /// machine's load reaches all of them.
  void measure(llvm::MutableArrayRef<Model> models) {
    auto order = llvm::to_vector(llvm::make_pointer_range(models));
    std::mt19937 random; // NOLINT(bugprone-random-generator-seed): each run has the same order.
    for (int turn = 0; turn < rounds * repeats; ++turn) {
      std::ranges::shuffle(order, random);
      // A new key for the cache, with as good as the same work.
      job.mutable_options()->set_effort(1 + (turn * 1e-12));
      for (const Way way : {InProcess, Echoed, Miss, Hit}) {
        std::vector<pid_t> processes = way == InProcess
                                           ? std::vector<pid_t>()
                                           : (way == Echoed ? echoServer : server).family();
        processes.push_back(getpid());
        for (Model *next : order) {
          model = next->file->getBuffer();
          const double start = cpuSecondsOf(processes);
          run(way);
          next->times[way][turn / repeats] += (cpuSecondsOf(processes) - start) * 1000 / repeats;
        }
      }
    }
  }

private:
  void run(Way way) {
    if (way == InProcess)
      runInProcess();
    else if (way == Echoed)
      runEcho();
    else
      request(/*isRepeat=*/way == Hit);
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

    output.clear();
    const auto keep = [&](size_t, const v1::Artifact &, const Client::ChunkSource &chunks) {
      chunks([&](std::string_view chunk) { output += chunk; });
      return absl::OkStatus();
    };
    const Client::Reply reply = client.submit({job, model}, keep).value();
    if (reply.uploadedBytes != (isRepeat ? 0 : model.size()))
      llvm::reportFatalUsageError("a hit must upload nothing, and a miss the model");
  }

  // Its cache holds the results of one turn, and is soon full, as a farm's is, so each miss pays
  // for an
  // eviction too.
  Server server;
  Client client{server.address};
  Process echoServer{{"/proc/self/exe", "--echo"}};
  std::unique_ptr<v1::PartitionerService::Stub> echoStub;
  v1::Job job;
  llvm::StringRef model;
  std::string output;
};

} // namespace
} // namespace tac

int main(int argc, char **argv) try {
  if (argc == 2 && argv[1] == std::string_view("--echo")) {
    tac::serveEcho();
    return 0;
  }
  std::vector<tac::Model> models;
  size_t bytes = 0;
  for (const char *path : llvm::ArrayRef(argv, argc).drop_front()) {
    models.push_back({llvm::sys::path::stem(path).str(), tac::mapFile(path).value()});
    bytes += models.back().file->getBufferSize() + 4096;
  }
  tac::Bench(bytes).measure(models);
  tac::printTable(models);
  return 0;
} catch (const std::exception &error) {
  llvm::errs() << error.what() << '\n';
  return 1;
}
