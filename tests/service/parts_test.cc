#include "client/protocol.h"
#include "partitioner/job.h"
#include "server/cache_key.h"
#include "server/errors.h"
#include "server/settings.h"
#include "tests/service/jobs.h"
#include "worker/progress_guard.h"
#include "worker/sandbox.h"

#include <gmock/gmock.h>

#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>

namespace tac {
namespace {

TEST(Protocol, DigestsAreSha256) {
  const v1::Digest digest = Digester().add("a").add("bc").finish();
  EXPECT_EQ(digest.hash(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(digest.size_bytes(), 3);
}

TEST(Protocol, KnowsLoopback) {
  for (const char *address : {"127.0.0.1:1", "127.9.9.9:1", "localhost:1", "[::1]:1"})
    EXPECT_TRUE(isLoopback(address)) << address;
  for (const char *address : {"0.0.0.0:1", "[::]:1", "127.0.0.1.invalid:1", "localhost.invalid:1"})
    EXPECT_FALSE(isLoopback(address)) << address;
}

TEST(CacheKey, CoversEveryFieldOfAJobAndItsOptions) {
  using google::protobuf::FieldDescriptor;
  const v1::Digest model = Digester().finish();
  const auto keyOf = [](const v1::Job &job, const v1::Digest &digest, const char *scope = "") {
    return CacheKeys(job, digest, scope).keyFor("module {}");
  };
  std::set<std::string> keys = {keyOf({}, model), keyOf({}, model, "a token"),
                                CacheKeys({}, model, "").keyFor(heavyModel(1)),
                                keyOf({}, Digester().add("x").finish())};
  EXPECT_EQ(keys.size(), 4);
  for (const auto *type : {v1::Job::descriptor(), v1::PartitionOptions::descriptor()})
    for (int index = 0; index < type->field_count(); ++index) {
      const FieldDescriptor &field = *type->field(index);
      v1::Job job;
      google::protobuf::Message &owner = type == v1::Job::descriptor()
                                             ? static_cast<google::protobuf::Message &>(job)
                                             : *job.mutable_options();
      const auto *reflection = owner.GetReflection();
      auto &unknown = *reflection->MutableUnknownFields(&owner);
      if (field.type() == FieldDescriptor::TYPE_DOUBLE)
        unknown.AddFixed64(field.number(), 1);
      else if (field.type() == FieldDescriptor::TYPE_STRING || field.message_type())
        unknown.AddLengthDelimited(field.number(), "\x78\x01");
      else
        unknown.AddVarint(field.number(), 1);
      ASSERT_TRUE(job.ParseFromString(job.SerializeAsString()));
      EXPECT_TRUE(keys.insert(keyOf(job, model)).second) << field.name();
    }
}

TEST(CacheKey, IgnoresOnlyANameThatShowsNowhere) {
  const std::string model = heavyModel(1);
  const v1::Digest digest = Digester().add(model).finish();
  for (const auto format :
       {v1::MODEL_FORMAT_MLIR, v1::MODEL_FORMAT_MLIR_BYTECODE, v1::MODEL_FORMAT_TFLITE})
    for (int kind = v1::ARTIFACT_KIND_MODEL; kind <= v1::ArtifactKind_MAX; ++kind) {
      v1::Job job;
      job.set_format(format);
      job.set_print_locations(true);
      job.add_artifacts(static_cast<v1::ArtifactKind>(kind));
      v1::Job renamed = job;
      renamed.set_model_name("other");
      const bool isShared =
          CacheKeys(job, digest, "").keyFor(model) == CacheKeys(renamed, digest, "").keyFor(model);
      EXPECT_EQ(isShared, kind <= v1::ARTIFACT_KIND_COMPOSITES);
      if (isShared)
        EXPECT_TRUE(Case(job, model).expected.value() == *Case(renamed, model).expected) << kind;
    }
}

TEST(Errors, KeepTheirPlaceAndKindAsData) {
  const absl::Status inner = withKind(ErrorKind::Usage, invalid("a: b"));
  const absl::Status located = at(inFile("x:1: \xFF.mlir", 3, 8), at("op 2", inner));
  EXPECT_EQ(located.message(), "x:1: \\xFF.mlir:3:8: op 2: a: b");
  const Place place = placeOf(located).value();
  EXPECT_EQ(std::tie(place.file, place.line, place.column), std::tuple("x:1: \\xFF.mlir", 3, 8));
  EXPECT_EQ(reasonOf(located), "op 2: a: b");
  EXPECT_EQ(kindOf(located), ErrorKind::Usage);
  EXPECT_FALSE(placeOf(at("context", located)));
  EXPECT_TRUE(at(place, withKind(ErrorKind::Gate, absl::OkStatus())).ok());
}

TEST(Errors, TextThatLooksLikeAPlaceIsNotOne) {
  const grpc::Status status = toGrpc(invalid("model:3:8: profile"));
  v1::ErrorStatus details;
  v1::Diagnostic diagnostic;
  ASSERT_TRUE(details.ParseFromString(status.error_details()));
  ASSERT_TRUE(details.details(0).UnpackTo(&diagnostic));
  EXPECT_EQ(diagnostic.ShortDebugString(), R"(message: "model:3:8: profile")");
}

TEST(Settings, ReadsRedisUrls) {
  const RedisOptions full = parseRedisUrl("redis://farm@[::1]:7000/3").value();
  EXPECT_EQ(std::tie(full.user, full.host, full.port, full.database),
            std::tuple("farm", "::1", 7000, 3));
  const RedisOptions plain = parseRedisUrl("redis://cache-1.local").value();
  EXPECT_EQ(std::tie(plain.host, plain.port, plain.database), std::tuple("cache-1.local", 6379, 0));
  for (const char *url : {"", "redis://", "redis://h:0", "redis://h:70000", "rediss://h", "h:1"})
    EXPECT_FALSE(parseRedisUrl(url).ok()) << url;
}

TEST(Settings, ReadsTokensAsEditorsSaveThem) {
  EXPECT_THAT(parseTokens("\xEF\xBB\xBF# farm\r\n one \r\n\r\ntwo\rthree", "f").value(),
              testing::ElementsAre("one", "two", "three"));
  EXPECT_EQ(parseTokens("one\nbad word", "f").status().message().substr(0, 4), "f:2:");
  EXPECT_FALSE(parseTokens("\n# none\n", "f").ok());
}

TEST(ProgressGuard, AJobFirstReportsProgressOnceItsModelIsRead) {
  v1::Job job;
  job.set_convert_only(true);
  const auto reportsFor = [&](const std::string &model) {
    int reports = 0;
    const auto noFiles = [](const v1::Artifact &, ContentWriter) { return absl::OkStatus(); };
    std::ignore = runJob(job, model, noFiles, [&] { return ++reports == 0; });
    return reports;
  };
  EXPECT_EQ(reportsFor("func.func @f( {"), 0);
  EXPECT_GT(reportsFor(example("classifier.mlir")), 0);
}

TEST(ProgressGuardDeathTest, StopsOnlyAReadThatIsTooLongForItsSize) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // The guard counts ticks of processor time, so these stand for work without taking the time.
  const auto work = [](int seconds) {
    for (int tick = 0; tick < 10 * seconds; ++tick)
      std::ignore = raise(SIGPROF);
  };
  const auto job = [&](uint64_t mebibytes, int readSeconds, int steps, int stepSeconds) {
    worker::installProgressGuard();
    worker::reportJobStart(mebibytes << 20);
    work(readSeconds);
    for (int step = 0; step < steps; ++step) {
      worker::reportProgress();
      work(stepSeconds);
    }
    _exit(0);
  };
  const auto endsWith = [](worker::Fault fault) {
    return testing::ExitedWithCode(static_cast<int>(fault));
  };
  EXPECT_EXIT(job(0, 4, 0, 0), endsWith(worker::Fault::HungWhileReading), "");
  EXPECT_EXIT(job(100, 100, 0, 0), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(job(0, 2, 60, 50), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(job(0, 2, 1, 61), endsWith(worker::Fault::Hung), "");
}

TEST(SandboxDeathTest, DeniesPathsSocketsProcessesAndSignals) {
  if (isSanitized)
    GTEST_SKIP() << "the sanitizers need what the sandbox denies";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto tryAll = [] {
    const pid_t parent = getppid();
    const auto isDenied = [](int result) { return result == -1 && errno == EPERM; };
    return denySystemAccess().ok() && isDenied(open("/dev/null", O_RDONLY)) &&
           isDenied(socket(AF_INET, SOCK_STREAM, 0)) && isDenied(kill(parent, 0)) &&
           isDenied(fork());
  };
  EXPECT_EXIT(_exit(tryAll() ? 7 : 1), testing::ExitedWithCode(7), "");
}

} // namespace
} // namespace tac
