#include "cost_models/device_model.h"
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
    EXPECT_EQ(resolveProfile(**profile).status(), absl::OkStatus());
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

TEST(Profile, ACommentEndsAtAnyLineEnd) {
  for (const std::string end : {"\n", "\r\n", "\r"})
    EXPECT_EQ(readProfile(saved("ends.textproto", text("inherits: 'pixel4' # x{0}name: 'y'", end)))
                  .value()
                  .name(),
              "y");
}

TEST(Profile, AChildChangesOnlyWhatItNames) {
  saved("parent.textproto", "inherits: 'pixel4' devices { name: 'DSP' remove: true }");
  const v1::Profile child = readProfile(saved("child.textproto", R"(
      inherits: "parent.textproto"
      devices {
        name: "gpu"
        handover { launch_us: 7 }
        kernels { kernel: KERNEL_CLASS_POOL precision: PRECISION_FLOAT fixed_us: 3 }
      })"))
                                .value();
  ASSERT_EQ(child.devices_size(), 2);
  const v1::Device &gpu = child.devices(1);
  const v1::Device &original = builtinProfile("pixel4").value()->devices(1);
  EXPECT_EQ(gpu.handover().launch_us(), 7);
  EXPECT_EQ(gpu.handover().upload().us_per_mb(), original.handover().upload().us_per_mb());
  EXPECT_EQ(gpu.kernels_size(), original.kernels_size());
  EXPECT_EQ(DeviceModel(gpu).costOf(Work{v1::KERNEL_CLASS_POOL, v1::PRECISION_FLOAT, 1e9}).us, 3);
}

TEST(Profile, InheritanceFaultsComeWithTheirLine) {
  const auto errorOf = [](const std::string &path) {
    return readProfile(path).status().ToString();
  };
  saved("b.textproto", "name: 'b'\ninherits: 'a.textproto'");
  EXPECT_THAT(errorOf(saved("a.textproto", "inherits: 'b.textproto'")),
              HasSubstr("b.textproto:2: inheritance loops"));
  EXPECT_THAT(errorOf(saved("c.textproto", "\n\ninherits: 'pixel44'")),
              testing::AllOf(HasSubstr("c.textproto:3:"), HasSubstr("pixel44")));
  EXPECT_THAT(errorFor("support { rule_set: 'gpu' }"), HasSubstr(":4: unknown rule set 'gpu'"));
}

} // namespace
} // namespace tac
