#include "hardware/profile.h"
#include "server/service.h"
#include "tests/service/jobs.h"
#include "tests/service/servers.h"

#include <gmock/gmock.h>
#include <grpcpp/server_builder.h>

#include <csignal>
#include <future>

namespace tac {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

Case classifier(const std::string &profile = "pixel4") {
  return {jobFor(v1::MODEL_FORMAT_MLIR, profile), example("classifier.mlir")};
}

v1::ProfileChoice named(const std::string &name) {
  v1::ProfileChoice choice;
  choice.set_name(name);
  return choice;
}

/// A service in this process.
struct Hosted {
  explicit Hosted(grpc::Service &service) {
    int port = 0;
    server = grpc::ServerBuilder()
                 .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                 .RegisterService(&service)
                 .BuildAndStart();
    address = "127.0.0.1:" + std::to_string(port);
  }
  std::unique_ptr<grpc::Server> server;
  std::string address;
};

/// Answers each call as `script` does.
struct Scripted : v1::PartitionerService::Service {
  using Stream = PartitionerService::PartitionStream;
  explicit Scripted(std::function<grpc::Status(Stream &)> script) : script(std::move(script)) {}
  grpc::Status Partition(grpc::ServerContext * /*context*/, Stream *stream) override {
    return script(*stream);
  }
  std::function<grpc::Status(Stream &)> script;
};

TEST(Client, UploadsNothingOnAHit) {
  const Server server;
  const Case job = classifier();
  for (const bool isRepeat : {false, true}) {
    const Received received = receive(Client(server.address), {job.job, job.model}).value();
    EXPECT_THAT(received.bytes, ElementsAre(*job.expected));
    EXPECT_EQ(received.reply.isCached, isRepeat);
    EXPECT_EQ(received.reply.uploadedBytes, isRepeat ? 0 : job.model.size());
  }
}

TEST(Client, AsksForSeveralProfilesOnOneUpload) {
  const Server server;
  const Client client(server.address);
  const Case first = classifier("pixel3");
  ASSERT_TRUE(receive(client, {first.job, first.model}).ok());
  v1::ProfileChoice own;
  *own.mutable_profile() = **builtinProfile("galaxy_s10");
  const Received received =
      receive(client, {first.job, first.model, {named("pixel3"), named("galaxy_s24"), own}})
          .value();
  EXPECT_THAT(received.bytes, ElementsAre(*first.expected, *classifier("galaxy_s24").expected,
                                          *classifier("galaxy_s10").expected));
  EXPECT_EQ(received.reply.uploadedBytes, first.model.size());

  const absl::Status status =
      receive(client, {first.job, first.model, {named("pixel3"), named("x")}}).status();
  EXPECT_THAT(std::string(status.message()), HasSubstr("profiles[1]: unknown profile"));
  EXPECT_EQ(diagnosticOf(status).value().profile_index(), 1);
}

TEST(Client, ResumesAnAnswerOnAnotherReplica) {
  const Case job(jobFor(v1::MODEL_FORMAT_TFLITE), heavyModel(48));
  std::array<Server, 2> replicas;
  const Client client(replicas[0].address + ", " + replicas[1].address);
  const std::array before = {replicas[0].cpuSeconds(), replicas[1].cpuSeconds()};
  int chunks = 0;
  const absl::StatusOr<Received> received = receive(client, {job.job, job.model}, [&] {
    // The one that has been working.
    if (++chunks == 3)
      replicas[replicas[1].cpuSeconds() - before[1] > replicas[0].cpuSeconds() - before[0]].stop(
          SIGKILL);
  });
  ASSERT_EQ(received.status(), absl::OkStatus());
  EXPECT_EQ(received->reply.attempts, 2);
  EXPECT_TRUE(received->bytes[0] == *job.expected);
}

TEST(Client, DoesNotJoinHalvesOfDifferentResults) {
  int calls = 0;
  Scripted service([&](Scripted::Stream &stream) {
    v1::PartitionResponse response;
    response.mutable_result()->set_checksum(std::to_string(++calls));
    stream.Write(response);
    return calls == 1 ? grpc::Status(grpc::UNAVAILABLE, "") : grpc::Status::OK;
  });
  EXPECT_TRUE(absl::IsAborted(receive(Client(Hosted(service).address), {}).status()));
}

TEST(Client, WaitsForAServerThatStartsLate) {
  const std::string address = "127.0.0.1:" + freePort();
  const Client client(ClientOptions{.addresses = {address}, .retries = 12});
  EXPECT_TRUE(absl::IsUnavailable(
      Client(ClientOptions{.addresses = {address}, .retries = 0}).listProfiles().status()));
  auto profiles = std::async(std::launch::async, [&] { return client.listProfiles(); });
  EXPECT_EQ(profiles.wait_for(200ms), std::future_status::timeout);
  const Server server({}, address);
  EXPECT_EQ(profiles.get().value().size(), builtinProfileNames().size());
}

TEST(Client, RetriesOnlyWhatMayMend) {
  for (const auto &[code, attempts] : {std::pair(grpc::UNAVAILABLE, 4),
                                       {grpc::RESOURCE_EXHAUSTED, 1},
                                       {grpc::UNAUTHENTICATED, 1}}) {
    int calls = 0;
    Scripted service([&](Scripted::Stream & /*stream*/) {
      ++calls;
      return grpc::Status(code, "");
    });
    const Hosted hosted(service);
    const Client client(ClientOptions{.addresses = {hosted.address}, .retries = 3, .backoff = 1ms});
    EXPECT_EQ(receive(client, {}).status().raw_code(), code);
    EXPECT_EQ(calls, attempts);
  }
}

TEST(Client, InsistsOnAVersion) {
  const Server server;
  const Case job = classifier();
  const std::string exact = Client(server.address).serverInfo().value().version();
  const auto statusWith = [&](const std::string &version) {
    const ClientOptions options{
        .addresses = {server.address}, .serverVersion = version, .retries = 0};
    return receive(Client(options), {job.job, job.model}).status();
  };
  EXPECT_EQ(statusWith(exact), absl::OkStatus());
  EXPECT_EQ(statusWith(exact.substr(0, exact.find('+'))), absl::OkStatus());
  for (const std::string &other : {exact + "0", exact.substr(0, 3)}) {
    EXPECT_TRUE(absl::IsUnavailable(statusWith(other)));
    EXPECT_THAT(statusWith(other).ToString(), HasSubstr("its version is " + exact));
  }
}

TEST(Client, SpeaksToAServerOfTheFirstRelease) {
  Scripted service([](Scripted::Stream &stream) {
    v1::PartitionRequest request;
    if (!stream.Read(&request) || !request.has_job())
      return grpc::Status(grpc::INVALID_ARGUMENT, "the first message must hold the job");
    v1::PartitionResponse response;
    response.mutable_artifact();
    stream.Write(response);
    while (stream.Read(&request)) {
      response.set_chunk(request.model_chunk());
      stream.Write(response);
    }
    return grpc::Status::OK;
  });
  const Hosted hosted(service);
  EXPECT_THAT(receive(Client(hosted.address), {.model = "abc"}).value().bytes, ElementsAre("abc"));
}

TEST(Client, RefusesAFileNameThatIsAPath) {
  Scripted service([](Scripted::Stream &stream) {
    v1::PartitionResponse response;
    response.mutable_artifact()->set_file_name("../x");
    stream.Write(response);
    return grpc::Status::OK;
  });
  const Hosted hosted(service);
  EXPECT_THAT(receive(Client(hosted.address), {}).status().ToString(), HasSubstr("is a path"));
}

TEST(Client, ReportsBadOptions) {
  const std::string port = freePort();
  for (const auto &[options, reason] : std::vector<std::pair<ClientOptions, std::string>>{
           {{}, "no server address"},
           {{.addresses = {"127.0.0.1:" + port}, .token = "a\nb"}, "one word"},
           {{.addresses = {"127.0.0.1:" + port}, .tls = TlsOptions{.key = "x"}}, "together"},
           {{.addresses = {"[::ffff:127.0.0.1]:" + port}, .token = "x"}, "in the clear"}})
    EXPECT_THAT(Client(options).listProfiles().status().ToString(), HasSubstr(reason));
}

TEST(Service, RunsInsideAnotherProgram) {
  PartitionerService service;
  const Hosted hosted(service);
  const Case job = classifier();
  EXPECT_THAT(receive(Client(hosted.address), {job.job, job.model}).value().bytes,
              ElementsAre(*job.expected));
}

} // namespace
} // namespace tac
