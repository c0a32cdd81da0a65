// Many clients at once, as a build farm has them.

#include "tests/service/jobs.h"
#include "tests/service/servers.h"
#include "worker/sandbox.h"

#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>

#include <csignal>
#include <deque>
#include <random>
#include <thread>

namespace tac {
namespace {

std::vector<Case> goodCases() {
  std::vector<Case> cases;
  for (const std::string &model : {example("classifier.mlir"), example("keyword_spotter.mlir")})
    for (const char *profile : {"pixel3", "pixel4", "galaxy_s10", "galaxy_s24"})
      for (const auto format :
           {v1::MODEL_FORMAT_MLIR, v1::MODEL_FORMAT_MLIR_GENERIC, v1::MODEL_FORMAT_MLIR_BYTECODE})
        for (const auto strategy : {v1::STRATEGY_BEST, v1::STRATEGY_DELEGATE}) {
          v1::Job job = jobFor(format, profile);
          job.mutable_options()->set_strategy(strategy);
          cases.emplace_back(job, model);
        }
  // Models with other digests go to other replicas.
  for (size_t spaces = 1; spaces <= 24; ++spaces)
    cases.emplace_back(jobFor(v1::MODEL_FORMAT_MLIR),
                       example("keyword_spotter.mlir") + std::string(spaces, ' '));
  cases.emplace_back(jobFor(v1::MODEL_FORMAT_TFLITE), example("keyword_spotter.mlir"));
  cases.emplace_back(jobFor(v1::MODEL_FORMAT_TFLITE), heavyModel(2));
  return cases;
}

std::vector<Case> badCases() {
  const v1::Job job = jobFor(v1::MODEL_FORMAT_MLIR);
  return {{job, ""},
          {job, "func.func @f( {"},
          {job, std::string(100'000, '(')},
          {job, heavyModel(1).substr(0, 5000)},
          {jobFor(v1::MODEL_FORMAT_MLIR, "no such chip"), example("classifier.mlir")}};
}

/// Clients that each have their own connection, and take numbered requests from one counter.
class Farm {
public:
  Farm(int size, const std::vector<std::string> &addresses)
      : options(size, ClientOptions{.addresses = addresses}) {
    reconnect();
  }

  void reconnect() { clients = std::vector<Client>(options.begin(), options.end()); }

  void run(int requests, const std::function<void(const Client &, int)> &send) {
    std::atomic<int> next = done;
    done += requests;
    std::vector<std::jthread> threads;
    threads.reserve(clients.size());
    for (const Client &client : clients)
      threads.emplace_back([&] {
        for (int number = next++; number < done && !testing::Test::HasFailure(); number = next++)
          send(client, number);
      });
  }

  /// One in five is new to the cache: a trip count changes nothing in a model without loops.
  std::pair<Client::Request, const Case &> goodRequest(int number) const {
    std::mt19937 random(number);
    const Case &picked = good[random() % good.size()];
    Client::Request request{.job = picked.job, .model = picked.model};
    if (random() % 5 == 0)
      request.job.mutable_options()->set_trip_count(number + 1);
    return {request, picked};
  }

  void sendGood(const Client &client, int number) {
    const auto [request, picked] = goodRequest(number);
    const absl::StatusOr<Received> received = receive(client, request);
    ASSERT_EQ(received.status(), absl::OkStatus()) << number;
    ASSERT_TRUE(received->bytes[0] == picked.expected.value()) << number;
    cached += received->reply.isCached;
    retried += received->reply.attempts > 1;
  }

  std::atomic<int> cached = 0;
  std::atomic<int> retried = 0;

private:
  const std::vector<Case> good = goodCases();
  std::vector<ClientOptions> options;
  std::vector<Client> clients;
  int done = 0;
};

void expectCleanEnd(Server &server) {
  EXPECT_EQ(server.stop(SIGTERM), 0);
  const std::string log = server.errors();
  for (const char *sign : {"Sanitizer", R"("level":"error")"})
    EXPECT_EQ(log.find(sign), std::string::npos) << log.substr(log.find(sign) - 2000, 8000);
}

/// Without gRPC's read buffers, which last as long as their connections, and after the second that
/// the server takes to hand free memory back.
uint64_t settledBytes(const Server &server, Farm &farm) {
  EXPECT_TRUE(isSanitized || server.anonymousBytes() < 256 << 20);
  std::cout << "under load: " << (server.anonymousBytes() >> 10) << " KiB\n";
  farm.reconnect();
  std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  return server.anonymousBytes();
}

TEST(Farm, TenThousandMixedRequestsGetLocalBytesInFlatMemory) {
  Server server({"--cache-size", "32MiB", "--jobs", "2"});
  Farm farm(64, {server.address});
  const std::vector<Case> bad = badCases();
  std::atomic<int> cancelled = 0;
  const auto send = [&](const Client &client, int number) {
    if (number % 20 == 0) {
      const Case &picked = bad[number / 20 % bad.size()];
      const absl::Status status = receive(client, {picked.job, picked.model}).status();
      ASSERT_FALSE(status.ok());
      ASSERT_EQ(status.code(), picked.expected.status().code());
      ASSERT_EQ(status.message(), picked.expected.status().message());
    } else if (number % 20 == 10) {
      // At any point from before the upload to the first chunk of the answer.
      Client::Request request = farm.goodRequest(number).first;
      std::stop_source stop;
      request.stop = stop.get_token();
      const std::jthread canceller([&] {
        std::this_thread::sleep_for(std::chrono::microseconds(number % 997 * 20));
        stop.request_stop();
      });
      const absl::Status status = receive(client, request, [&] { stop.request_stop(); }).status();
      ASSERT_TRUE(status.ok() || absl::IsCancelled(status)) << status;
      cancelled += !status.ok();
    } else {
      farm.sendGood(client, number);
    }
  };
  farm.run(3000, send);
  const uint64_t warm = settledBytes(server, farm);
  farm.run(7000, send);
  const uint64_t last = settledBytes(server, farm);
  std::cout << "anonymous memory: " << (warm >> 10) << " KiB, then " << (last >> 10) << " KiB; "
            << farm.cached << " cached, " << cancelled << " cancelled\n";
  // AddressSanitizer holds on to what is freed.
  if (!isSanitized)
    EXPECT_LT(last, warm + (4 << 20));
  EXPECT_GT(cancelled, 100);
  EXPECT_GT(farm.cached, 5000);
  EXPECT_LT(farm.cached, 8000);
  expectCleanEnd(server);
}

TEST(Farm, LosingAReplicaAndThenRedisFailsNoRequest) {
  Redis redis;
  std::deque<Server> replicas;
  std::vector<std::string> addresses;
  addresses.reserve(3);
  // With no embedded cache, every request depends on Redis.
  for (int count = 0; count < 3; ++count)
    addresses.push_back(
        replicas.emplace_back(std::vector<std::string>{"--cache", redis.url, "--cache-size", "0"})
            .address);
  Farm farm(16, addresses);
  int cachedWithRedis = 0;
  farm.run(1200, [&](const Client &client, int number) {
    if (number == 400)
      replicas[0].stop(SIGKILL);
    if (number == 800) {
      cachedWithRedis = farm.cached;
      redis.stop(SIGKILL);
    }
    farm.sendGood(client, number);
  });
  EXPECT_GT(cachedWithRedis, 400);
  EXPECT_GT(farm.retried, 10);
  for (Server &replica : llvm::drop_begin(replicas)) {
    EXPECT_NE(replica.errors().find("redis_failed"), std::string::npos);
    expectCleanEnd(replica);
  }
}

} // namespace
} // namespace tac
