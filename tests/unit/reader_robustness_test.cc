// A damaged file gets an error or a result, never a crash. The sanitizer build makes this sharp.

#include "partitioner/job.h"

#include <gtest/gtest.h>

#include <random>

namespace tac {
namespace {

absl::StatusOr<std::string> toTflite(llvm::StringRef model, bool convertOnly) {
  v1::Job job;
  job.set_convert_only(convertOnly);
  job.set_format(v1::MODEL_FORMAT_TFLITE);
  job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  if (!convertOnly) {
    job.add_artifacts(v1::ARTIFACT_KIND_SIGNATURES);
    job.add_artifacts(v1::ARTIFACT_KIND_COMPOSITES);
  }
  std::string bytes;
  const auto keep = [&](const v1::Artifact & /*artifact*/, ContentWriter writer) {
    bytes.clear();
    llvm::raw_string_ostream stream(bytes);
    return writer(stream);
  };
  TAC_RETURN_IF_ERROR(runJob(job, model, keep).status());
  return bytes;
}

std::string variedModel() {
  return toTflite(readTextFile(TAC_SOURCE_DIR "/tests/unit/varied_model.mlir").value(), true)
      .value();
}

TEST(Reader, RefusesEveryTruncation) {
  const std::string model = variedModel();
  for (size_t size = 0; size < model.size(); size += 7)
    EXPECT_TRUE(absl::IsInvalidArgument(toTflite(model.substr(0, size), true).status())) << size;
}

TEST(Reader, SurvivesChangedBytes) {
  const std::string model = variedModel();
  const int rounds = 4000;
  int accepted = 0;
  for (int seed = 0; seed < rounds; ++seed) {
    std::mt19937 random(seed);
    std::string damaged = model;
    for (int count = 0; count <= seed % 3; ++count)
      damaged[random() % damaged.size()] =
          static_cast<char>(random() % 2 == 0 ? random() : random() % 4);
    const absl::StatusOr<std::string> result = toTflite(damaged, false);
    ASSERT_FALSE(absl::IsInternal(result.status())) << seed << ": " << result.status();
    if (result.ok()) {
      ASSERT_EQ(toTflite(*result, true).status(), absl::OkStatus()) << seed;
      ++accepted;
    }
  }
  EXPECT_GT(accepted, rounds / 10);
  EXPECT_LT(accepted, rounds * 9 / 10);
}

} // namespace
} // namespace tac
