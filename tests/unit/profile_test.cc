#include "hardware/profile.h"

#include <gmock/gmock.h>

#include <fstream>

namespace tac {
namespace {

using testing::HasSubstr;

std::string saved(const std::string &name, const std::string &contents) {
  const std::string path = testing::TempDir() + name;
  std::ofstream(path) << contents;
  return path;
}

/// The error for a profile whose second device has `line` as line 4.
std::string errorFor(const std::string &line) {
  const std::string contents =
      "devices { name: 'CPU' kernels {} }\ndevices {\n  name: 'GPU' kernels {}\n" + line + "\n}\n";
  return readProfile(saved("chip.textproto", contents)).status().ToString();
}

TEST(Profile, EveryBuiltInOneIsValidAndNamedAsItsFile) {
  ASSERT_THAT(builtinProfileNames(), testing::Contains(defaultProfileName));
  for (const llvm::StringRef name : builtinProfileNames()) {
    const absl::StatusOr<const v1::Profile *> profile = builtinProfile(name);
    ASSERT_TRUE(profile.ok()) << profile.status();
    EXPECT_EQ((*profile)->name(), name);
    for (const v1::Device &device : (*profile)->devices())
      for (const v1::KernelCost &cost : device.kernels())
        EXPECT_NE(cost.provenance().source(), "") << cost.DebugString();
  }
}

TEST(Profile, FaultsComeWithTheirLine) {
  EXPECT_EQ(errorFor(""), "OK");
  EXPECT_THAT(errorFor("handovr {}"), HasSubstr("chip.textproto:4:"));
  EXPECT_THAT(errorFor("handover { launch_us: -1 }"),
              HasSubstr("chip.textproto:4: launch_us is -1"));
  EXPECT_THAT(errorFor("handover { upload { us_per_mb: inf } }"),
              HasSubstr(":4: us_per_mb is INF"));
  EXPECT_THAT(errorFor("handover { launch_us: nan }"), HasSubstr(":4: launch_us is nan"));
  EXPECT_THAT(errorFor("support { ops { op: ['add', 'conv2d'] } }"),
              HasSubstr(":4: 'conv2d' is no op"));
  EXPECT_THAT(errorFor("support { types: 'float32' }"),
              HasSubstr(":4: 'float32' is no element type"));
  EXPECT_THAT(errorFor("kernels {}"), HasSubstr(":2: GPU has two entries"));
}

} // namespace
} // namespace tac
