#include "hardware/profile.h"
#include "hardware/support_rules.h"
#include "tests/unit/one_op.h"

#include <gmock/gmock.h>

namespace tac {
namespace {

using testing::HasSubstr;

std::string verdict(llvm::StringRef device, const OneOp &op, llvm::StringRef profile = "pixel4") {
  const SupportRules rules(findDevice(*builtinProfile(profile).value(), device).value()->support());
  const std::vector<std::string> refusals = rules.refusals(op.view, *op.facts);
  EXPECT_EQ(rules.accepts(op.view, *op.facts), refusals.empty());
  return refusals.empty() ? "accepted" : llvm::join(refusals, "; ");
}

std::string gpu(const OneOp &op) { return verdict("GPU", op); }
std::string dsp(const OneOp &op) { return verdict("DSP", op); }
std::string int8(llvm::StringRef shape) { return text("{0}x!quant.uniform<i8:f32, 0.1>", shape); }

TEST(GpuRules, TypesRanksAndVersions) {
  EXPECT_EQ(gpu({"tanh", {int8("1x4")}, int8("1x4")}), "accepted");
  EXPECT_THAT(gpu({"tanh", {"1x1x1x1x4xf32"}, "1x1x1x1x4xf32"}),
              HasSubstr("rank 5, and the limit is 4"));
  EXPECT_THAT(gpu({"add", {"4xi32", "4xi32"}, "4xi32", noActivation}), HasSubstr("is i32"));
  EXPECT_EQ(gpu({"tanh", {"4xf32"}, "4xf32", "tfl.operator = {version = 3}"}),
            "the op's version is 3, and must be at most 2");
  EXPECT_EQ(gpu({"squeeze", {"1x4xf32"}, "4xf32"}), "it has no kernel for 'squeeze'");
}

TEST(GpuRules, Broadcasts) {
  const auto add = [](const std::string &a, const std::string &b) {
    return gpu({"add", {a, b}, a, noActivation});
  };
  EXPECT_EQ(add("2x3x3x8xf32", "8xf32"), "accepted");
  EXPECT_EQ(add("1x3x3x8xf32", "3x3x8xf32"), "accepted");
  EXPECT_EQ(add("2x3x3x8xf32", "2x8xf32"), "accepted");
  EXPECT_THAT(
      add("2x3x3x8xf32", "3x3x8xf32"),
      HasSubstr("it cannot broadcast [2x3x3x8] with [3x3x8]; unequal ranks above 1 must be"));
}

TEST(GpuRules, OperandsAndNeighbours) {
  EXPECT_EQ(gpu({"mean", {"2x3xf32", "1 : 1xi32"}, "2xf32"}), "accepted");
  EXPECT_THAT(gpu({"mean", {"2x3xf32", "1xi32"}, "2xf32"}),
              HasSubstr("operand 1 must be constant"));
  EXPECT_THAT(gpu({"less", {"4xf32", "4xf32"}, "4xi1"}), HasSubstr("must have one consumer"));
  EXPECT_EQ(gpu({"softmax", {"4xf32"}, "4xf32", "beta = 0.5 : f32"}), "beta is 0.5, and must be 1");
}

TEST(GpuRules, OpsThatFailOnlyAtInitialization) {
  const auto grouped = [](const std::string &filter) {
    return gpu({"conv_2d", {"1x4x4x8xf32", filter, "none"}, "1x4x4x8xf32", window(1)});
  };
  EXPECT_EQ(grouped("1.0 : 8x1x1x4xf32"), "accepted");
  EXPECT_EQ(grouped("8x1x1x4xf32"), "the convolution is grouped when operand 1 is not constant");
  EXPECT_THAT(gpu({"batch_matmul", {"2x3x4xf32", "1.0 : 2x4x5xf32"}, "2x3x5xf32"}),
              HasSubstr("the rank of operand 1 is 3, and must be 2"));
}

TEST(HexagonRules, Convolutions) {
  const auto conv = [](const std::string &attributes) {
    return dsp(
        {"conv_2d", {int8("1x8x8x4"), "1 : 4x3x3x4xi8", "0 : 4xi32"}, int8("1x8x8x4"), attributes});
  };
  EXPECT_EQ(conv(window(3)), "accepted");
  EXPECT_THAT(conv(window(4)), HasSubstr("stride_h is 4, and must be at most 3"));
  EXPECT_THAT(conv(window(1, "dilation_w_factor = 2 : i32")), HasSubstr("dilation_w_factor is 2"));
  const auto depthwise = [](int stride, llvm::StringRef more) {
    return dsp({"depthwise_conv_2d",
                {int8("1x8x8x4"), "1 : 1x3x3x4xi8", "0 : 4xi32"},
                int8("1x8x8x4"),
                window(stride, ("depth_multiplier = 1 : i32" + more).str())});
  };
  EXPECT_EQ(depthwise(2, ""), "accepted");
  EXPECT_EQ(depthwise(1, ", dilation_h_factor = 2 : i32"), "accepted");
  EXPECT_THAT(depthwise(2, ", dilation_h_factor = 2 : i32"), HasSubstr("stride_h is 2"));
}

TEST(HexagonRules, FloatsStayOnTheHost) {
  EXPECT_THAT(dsp({"quantize", {"4xf32"}, int8("4"), "qtype = tensor<" + int8("4") + ">"}),
              HasSubstr("is f32"));
  EXPECT_EQ(dsp({"relu", {int8("4")}, int8("4")}), "accepted");
}

TEST(NpuRules, TakeWhatThePluginTranslates) {
  const auto npu = [](const OneOp &op) { return verdict("NPU", op, "galaxy_s24"); };
  EXPECT_EQ(npu({"squeeze", {"1x4xf32"}, "4xf32"}), "accepted");
  EXPECT_EQ(npu({"floor_mod", {"4xi32", "4xi32"}, "4xi32"}), "accepted");
  EXPECT_THAT(npu({"floor_mod", {"4xf32", "4xf32"}, "4xf32"}), HasSubstr("f32"));
  EXPECT_EQ(npu({"log_softmax", {"4xf32"}, "4xf32"}), "it has no kernel for 'log_softmax'");
}

} // namespace
} // namespace tac
