#include "hardware/inheritance.h"
#include "hardware/profile.h"
#include "hardware/profile_check.h"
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
  EXPECT_EQ(add("2x3x3x8xf32", "1.0 : 8xf32"), "accepted");
  EXPECT_EQ(add("1x3x3x8xf32", "1x3x8xf32"), "accepted");
  EXPECT_THAT(add("2x3x3x8xf32", "8xf32"), HasSubstr("lower-rank operand for the batch"));
  EXPECT_THAT(add("2x8xf32", "1.0 : 2x8xf32"), HasSubstr("the same part of a constant"));
  EXPECT_THAT(
      add("2x3x3x8xf32", "3x3x8xf32"),
      HasSubstr("it cannot broadcast [2x3x3x8] with [3x3x8]; unequal ranks above 1 must be"));
}

TEST(GpuRules, OperandsAndNeighbours) {
  EXPECT_EQ(gpu({"mean", {"2x3xf32", "1 : 1xi32"}, "2xf32"}), "accepted");
  EXPECT_THAT(gpu({"mean", {"2x3xf32", "1xi32"}, "2xf32"}),
              HasSubstr("operand 1 must be constant"));
  EXPECT_THAT(gpu({"less", {"4xf32", "4xf32"}, "4xi1"}), HasSubstr("must have one consumer"));
  EXPECT_EQ(gpu({"softmax", {"1x4xf32"}, "1x4xf32", "beta = 0.5 : f32"}),
            "beta is 0.5, and must be 1");
}

TEST(GpuRules, OpsThatFailOnlyAtInitialization) {
  const auto grouped = [](const std::string &filter) {
    return gpu({"conv_2d", {"1x4x4x8xf32", filter, "none"}, "1x4x4x8xf32", window(1)});
  };
  EXPECT_EQ(grouped("1.0 : 8x1x1x4xf32"), "accepted");
  EXPECT_THAT(grouped("8x1x1x4xf32"),
              HasSubstr("a grouped convolution must have constant weights"));
  EXPECT_THAT(gpu({"batch_matmul", {"2x3x4xf32", "1.0 : 2x4x5xf32"}, "2x3x5xf32"}),
              HasSubstr("a constant right operand must have rank 2"));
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
  EXPECT_EQ(npu({"zeros_like", {"4xf32"}, "4xf32"}), "it has no kernel for 'zeros_like'");
}

TEST(RuleSets, PassTheChecksOfAUsersProfile) {
  for (const llvm::StringRef name : builtinRuleSetNames()) {
    v1::Profile profile = *builtinProfile("pixel4").value();
    *profile.mutable_devices(1)->mutable_support() = *builtinRuleSet(name);
    profile.mutable_devices(1)->mutable_support()->clear_single_batch_rule_set();
    EXPECT_EQ(findFault(profile).value_or(ProfileFault()).message, "") << name.str();
    EXPECT_FALSE(builtinRuleSet(name)->runtime().empty());
  }
}

TEST(Expressions, Evaluate) {
  const OneOp mean("mean", {"2x3x4xf32", "[1] : 1xi32"}, "2x4xf32", "keep_dims = false");
  const auto value = [&](llvm::StringRef source) {
    return Expression::parse(source).value().holdsFor(mean.view, *mean.facts);
  };
  for (const llvm::StringRef source :
       {"1 + 2 * 3 == 7 and 7 / 2 == 3 and -7 % 3 == 2 and 5 - 2 - 1 == 2",
        "not 1 == 2 and (0 or 1) and not 0 in [1, 2]", "in0.shape[-1] == 4 and in0.elements == 24",
        "op == 'mean' and in1.type in ['i32', 'i64'] and not attr.keep_dims",
        "in0 != in1 and in1.stored and not in0.constant and not in2.present",
        "reduced(in0.shape, in1.values) == [2, 1, 4]", "bhwc(out0.shape) == [2, 1, 1, 4]",
        "extend(out0.shape, 3) == [1, 2, 4]", "count(tensors, t.rank > 1) == 2",
        "all(range(3), bit(7, t)) and not bit(7, 3) and bit(-1, 9)",
        "min(in0.shape) == 2 and max(in0.shape) == 4 and len(inputs) == 2", "in2.rank == 1 or 1"})
    EXPECT_EQ(value(source), true) << source.str();
  EXPECT_EQ(value("any(inputs, t.rank == 2)"), false);
  EXPECT_EQ(value("attr.axis == 1 and 0"), false);
  for (const llvm::StringRef source : {"attr.axis == 1", "not in2.constant", "in0.shape[3] > 0",
                                       "in0.values[0] == 0", "1 / 0", "len(range(1000000))"})
    EXPECT_EQ(value(source), std::nullopt) << source.str();
}

TEST(Expressions, NameTheirFaults) {
  const auto fault = [](const std::string &source) {
    return std::string(Expression::parse(source).status().message());
  };
  EXPECT_THAT(fault("in0.rank >"), HasSubstr("column 11 of the expression: expected a value"));
  EXPECT_THAT(fault("in0.type == 3"), HasSubstr("expected a word, and found a number"));
  EXPECT_THAT(fault("in0.shape"), HasSubstr("expected a number, and found a list"));
  EXPECT_THAT(fault("t.rank == 1"), HasSubstr("only in the condition of all"));
  EXPECT_THAT(fault("all(inputs, any(t.shape, t > 1))"), HasSubstr("cannot be nested"));
  EXPECT_THAT(fault("size(in0)"), HasSubstr("'size' is no function"));
  EXPECT_THAT(fault("op == 'add"), HasSubstr("the word has no closing quote"));
  EXPECT_THAT(fault(std::string(500, '(')), HasSubstr("nests too deeply"));
  EXPECT_THAT(fault(std::string(2000, '1')), HasSubstr("the limit is 1000"));
}

} // namespace
} // namespace tac
