#include "hardware/probe/probe.h"

#include <gmock/gmock.h>

namespace tac::probe {
namespace {

/// Reports success, and computes nothing.
class IdleSession : public Session {
public:
  absl::Status upload(size_t /*buffer*/, llvm::ArrayRef<std::byte> /*data*/) override { return {}; }
  absl::Status download(size_t /*buffer*/, llvm::MutableArrayRef<std::byte> data) override {
    llvm::fill(data, std::byte{0});
    return {};
  }
  absl::Status run(const Task & /*task*/, int /*times*/) override { return {}; }
};

TEST(Probe, AWrongResultIsAnErrorAndNotATime) {
  for (const bool hasHalf : {false, true}) {
    const Device device{"idle:0", "idle", hasHalf,
                        [](bool /*useHalf*/) { return std::make_unique<IdleSession>(); }};
    EXPECT_THAT(measure(device, [](const std::string &) {}).status().ToString(),
                testing::HasSubstr("CPU"));
  }
}

} // namespace
} // namespace tac::probe
