// One cost model and one set of rules serve all dialects.

#include "cost_models/work.h"
#include "dialect/op_info.h"
#include "hardware/support_rules.h"
#include "support/proto_io.h"
#include "tests/unit/one_op.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace tac {
namespace {

using testing::HasSubstr;

struct Example : AnyOp {
  using AnyOp::AnyOp;

  /// Everything that a price depends on.
  auto work() const {
    const Work work = workOf(view);
    return std::tuple(work.kernel, work.precision, work.flops, work.read.bytes, work.written.bytes,
                      work.weights.bytes, work.channelsIn, work.channelsOut, work.winogradTiles);
  }
  double flops() const { return workOf(view).flops; }
  const Shape &shape() const { return view.output().shape; }
  std::vector<std::string> partTypes() const {
    std::vector<std::string> types;
    for (const OpView &part :
         view.decomposition ? llvm::ArrayRef(view.decomposition->parts) : llvm::ArrayRef<OpView>())
      types.push_back(part.type);
    return types;
  }

  std::string verdict(llvm::StringRef rules = "rule_set: 'gpu_delegate'") const {
    v1::SupportRules message;
    EXPECT_TRUE(parseTextProto(rules, "rules", message).ok());
    const SupportRules device(message);
    const std::vector<std::string> refusals = device.refusals(view, *facts);
    EXPECT_EQ(device.accepts(view, *facts), refusals.empty());
    return refusals.empty() ? "accepted" : llvm::join(refusals, "; ");
  }
};

std::string tflWindow(llvm::StringRef op, llvm::StringRef operands, int stride,
                      llvm::StringRef more = "dilation_h_factor = 1 : i32") {
  return text(R"("tfl.{0}"({1}) {{fused_activation_function = "NONE", padding = "SAME", )"
              "stride_h = {2} : i32, stride_w = {2} : i32, {3}}",
              op, operands, stride, more);
}

std::string hloConvolution(llvm::StringRef dialect, llvm::StringRef layouts, llvm::StringRef window,
                           int groups = 1) {
  return text("{0}.convolution($0, $1) dim_numbers = {1}, window = {{{2}} "
              "{{batch_group_count = 1, feature_group_count = {3}}",
              dialect, layouts, window, groups);
}

constexpr llvm::StringLiteral nhwc = "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]";
constexpr llvm::StringLiteral nchw = "[b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1]";

TEST(Dialects, AConvolutionIsTheSameWorkInEachDialectAndLayout) {
  for (const auto [taps, stride, groups] : {std::tuple(3, 1, 1), {1, 1, 1}, {5, 2, 1}, {3, 1, 2}}) {
    const int in = 6 / groups;
    const std::string out = text("{0}x{1}", 8 / stride, 12 / stride);
    const Example tfl(tflWindow("conv_2d", "$0, $1, $2", stride),
                      {"2x8x12x6xf32", text("1.0 : 16x{0}x{0}x{1}xf32", taps, in), "none"},
                      "2x" + out + "x16xf32");
    EXPECT_EQ(tfl.flops(), 2 * (2 * 8 * 12 * 16 / stride / stride) * taps * taps * in);

    const std::string hwio = text("1.0 : {0}x{0}x{1}x16xf32", taps, in);
    const std::string window =
        text("stride = [{0}, {0}], pad = [[{1}, {1}], [{1}, {1}]]", stride, taps / 2);
    const auto tf = [](llvm::StringRef format, llvm::StringRef strides) {
      return text(
          R"("tf.Conv2D"($0, $1) {{data_format = "{0}", padding = "SAME", strides = [{1}]})",
          format, strides);
    };
    // The result's shape is left for each dialect's own attributes to give.
    const auto work = [](const std::string &op, const std::string &x, const std::string &filter) {
      return Example(op, {x, filter}, "?x?x?x?xf32").work();
    };
    EXPECT_EQ(work(tf("NHWC", text("1, {0}, {0}, 1", stride)), "2x8x12x6xf32", hwio), tfl.work());
    EXPECT_EQ(work(tf("NCHW", text("1, 1, {0}, {0}", stride)), "2x6x8x12xf32", hwio), tfl.work());
    for (const llvm::StringRef dialect : {"stablehlo", "mhlo"}) {
      EXPECT_EQ(work(hloConvolution(dialect, nhwc, window, groups), "2x8x12x6xf32", hwio),
                tfl.work());
      EXPECT_EQ(work(hloConvolution(dialect, nchw, window, groups), "2x6x8x12xf32",
                     text("1.0 : 16x{1}x{0}x{0}xf32", taps, in)),
                tfl.work());
      EXPECT_EQ(
          work(hloConvolution(dialect, "[1, f, b, 0]x[i, 1, o, 0]->[f, 0, b, 1]", window, groups),
               "12x6x2x8xf32", text("1.0 : {1}x{0}x16x{0}xf32", taps, in)),
          tfl.work());
    }
  }
}

TEST(Dialects, DepthwiseTransposedAndOtherRanks) {
  const Example depthwise(
      tflWindow("depthwise_conv_2d", "$0, $1, $2", 1, "depth_multiplier = 2 : i32"),
      {"1x8x8x4xf32", "1.0 : 1x3x3x8xf32", "none"}, "1x8x8x8xf32");
  EXPECT_EQ(Example(R"("tf.DepthwiseConv2dNative"($0, $1) {padding = "SAME"})",
                    {"1x8x8x4xf32", "1.0 : 3x3x4x2xf32"}, "*xf32")
                .work(),
            depthwise.work());
  EXPECT_EQ(Example(hloConvolution("stablehlo", nchw, "", 4), {"1x4x8x8xf32", "1.0 : 8x1x3x3xf32"},
                    "1x8x8x8xf32")
                .work(),
            depthwise.work());

  const std::string sizes = "[1, 8, 8, 5] : 4xi32";
  const Example transposed(tflWindow("transpose_conv", "$0, $1, $2, $3", 2, "note"),
                           {sizes, "1.0 : 5x2x2x3xf32", "1x4x4x3xf32", "none"}, "1x8x8x5xf32");
  EXPECT_EQ(Example(R"("tf.Conv2DBackpropInput"($0, $1, $2) {strides = [1, 2, 2, 1]})",
                    {sizes, "1.0 : 2x2x5x3xf32", "1x4x4x3xf32"}, "*xf32")
                .work(),
            transposed.work());
  EXPECT_EQ(Example(hloConvolution("mhlo", nhwc, "lhs_dilate = [2, 2], pad = [[1, 1], [1, 1]]"),
                    {"1x4x4x3xf32", "1.0 : 2x2x3x5xf32"}, "?x?x?x?xf32")
                .work(),
            transposed.work());

  EXPECT_EQ(Example(hloConvolution("stablehlo", "[b, f, 0]x[o, i, 0]->[b, f, 0]", ""),
                    {"1x4x10xf32", "8x4x3xf32"}, "1x8x8xf32")
                .flops(),
            2 * (8 * 8) * (4 * 3));
  EXPECT_EQ(Example(R"("tf.Conv3D"($0, $1) {padding = "VALID"})",
                    {"1x4x5x6x3xf32", "2x2x2x3x7xf32"}, "*xf32")
                .flops(),
            2 * (3 * 4 * 5 * 7) * (2 * 2 * 2 * 3));
}

TEST(Dialects, WeightsWithoutAShapeAreTakenToBeUsualOnes) {
  const auto flops = [](llvm::StringRef op, llvm::StringRef x, llvm::StringRef result) {
    return Example(text(R"("tf.{0}"($0, $1) {{padding = "SAME"})", op), {x.str(), "*xf32"}, result)
        .flops();
  };
  EXPECT_EQ(flops("Conv2D", "1x8x8x4xf32", "1x?x?x5xf32"), 2 * (8 * 8 * 5) * (3 * 3 * 4));
  EXPECT_EQ(flops("Conv2D", "1x8x8x4xf32", "*xf32"), 2 * (8 * 8 * 4) * (3 * 3 * 4));
  EXPECT_EQ(flops("MatMul", "2x8xf32", "2x5xf32"), 2 * 2 * 8 * 5);
}

TEST(Dialects, Products) {
  const Example dense(R"("tfl.fully_connected"($0, $1, $2) {fused_activation_function = "NONE"})",
                      {"6x8xf32", "1.0 : 5x8xf32", "none"}, "6x5xf32");
  const auto work = [](const std::string &op, const std::string &a, const std::string &b,
                       llvm::StringRef result) { return Example(op, {a, b}, result).work(); };
  EXPECT_EQ(
      work(R"("tf.MatMul"($0, $1) {transpose_a = true})", "8x6xf32", "1.0 : 8x5xf32", "*xf32"),
      dense.work());
  EXPECT_EQ(
      work(R"("tf.BatchMatMulV2"($0, $1) {adj_y = true})", "2x3x8xf32", "1.0 : 5x8xf32", "*xf32"),
      dense.work());
  EXPECT_EQ(work("mhlo.dot $0, $1", "1.0 : 5x8xf32", "8x6xf32", "?x?xf32"), dense.work());
  EXPECT_EQ(work("stablehlo.dot_general $0, $1, contracting_dims = [0, 2] x [2, 1]", "2x6x4xf32",
                 "1.0 : 5x4x2xf32", "?x?xf32"),
            dense.work());

  const Example batched(R"("tfl.batch_matmul"($0, $1))", {"6x3x8xf32", "6x8x5xf32"}, "6x3x5xf32");
  EXPECT_EQ(work(R"("tf.Einsum"($0, $1) {equation = "...qhd,...khd->...hqk"})", "2x3x3x8xf32",
                 "2x5x3x8xf32", "*xf32"),
            batched.work());
  EXPECT_EQ(work("stablehlo.dot_general $0, $1, batching_dims = [1] x [2], "
                 "contracting_dims = [2] x [0]",
                 "3x6x8xf32", "8x5x6xf32", "?x?x?xf32"),
            batched.work());
}

std::string reduceWindow(llvm::StringRef reducer, llvm::StringRef attributes) {
  return text(R"("stablehlo.reduce_window"($0, $1) ({{
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = stablehlo.{0} %a, %b : tensor<f32>
      stablehlo.return %c : tensor<f32>
  }) {{{1}})",
              reducer, attributes);
}

TEST(Dialects, WindowsAndReductions) {
  const Example pool(
      tflWindow("max_pool_2d", "$0", 2, "filter_height = 3 : i32, filter_width = 2 : i32"),
      {"1x8x8x4xf32"}, "1x4x4x4xf32");
  EXPECT_EQ(Example(R"("tf.MaxPool"($0) {data_format = "NCHW", ksize = [1, 1, 3, 2],
                                         strides = [1, 1, 2, 2], padding = "SAME"})",
                    {"1x4x8x8xf32"}, "*xf32")
                .work(),
            pool.work());
  const std::string window = "window_dimensions = array<i64: 1, 3, 2, 1>, window_strides = "
                             "array<i64: 1, 2, 2, 1>, padding = dense<[[0, 0], [1, 0], [0, 0], "
                             "[0, 0]]> : tensor<4x2xi64>";
  const std::vector<std::string> operands = {"1x8x8x4xf32", "0.0 : f32"};
  EXPECT_EQ(Example(reduceWindow("maximum", window), operands, "?x?x?x?xf32").work(), pool.work());
  EXPECT_THAT(Example(reduceWindow("multiply", window), operands, "1x4x4x4xf32").verdict(),
              HasSubstr("no equivalent"));
  EXPECT_EQ(Example(reduceWindow("add", "window_dimensions = array<i64: 100>, "
                                        "padding = dense<[[99, 0]]> : tensor<1x2xi64>"),
                    {"100xf32", "0.0 : f32"}, "100xf32")
                .flops(),
            100);

  const Example sum(R"("tfl.sum"($0, $1) {keep_dims = false})", {"2x9xf32", "[1] : 1xi32"},
                    "2xf32");
  EXPECT_EQ(Example(R"("tf.Sum"($0, $1))", {"2x9xf32", "[1] : 1xi64"}, "*xf32").work(), sum.work());
  EXPECT_EQ(Example("stablehlo.reduce($0 init: $1) applies stablehlo.add across dimensions = [1]",
                    {"2x9xf32", "0.0 : f32"}, "?xf32")
                .work(),
            sum.work());
}

TEST(Dialects, ShapesFollowTheEquivalent) {
  using testing::ElementsAre;
  EXPECT_THAT(Example("stablehlo.transpose $0, dims = [1, 0]", {"2x3xf32"}, "?x?xf32").shape(),
              ElementsAre(3, 2));
  EXPECT_THAT(
      Example(R"("tf.ConcatV2"($0, $1, $2))", {"2x3xf32", "2x4xf32", "-1 : i32"}, "*xf32").shape(),
      ElementsAre(2, 7));
  EXPECT_THAT(
      Example(R"("tf.GatherV2"($0, $1, $2))", {"2x3xf32", "5xi32", "1 : i32"}, "*xf32").shape(),
      ElementsAre(2, 5));
  EXPECT_THAT(Example(R"("tf.ReadVariableOp"($0))", {"!tf_type.resource<tensor<3x8xf32>>"}, "*xf32")
                  .shape(),
              ElementsAre(3, 8));
}

TEST(Dialects, RulesJudgeTheEquivalentAndSayWhich) {
  const Example grouped(hloConvolution("stablehlo", nchw, "", 2), {"1x4x8x8xf32", "8x2x1x1xf32"},
                        "1x8x8x8xf32");
  EXPECT_THAT(
      grouped.verdict(),
      testing::StartsWith("as 'conv_2d', a grouped convolution must have constant weights"));
  EXPECT_EQ(Example("stablehlo.ceil $0", {"4xf32"}, "4xf32").verdict(),
            "it has no kernel for 'stablehlo.ceil', which is 'ceil' in tfl");
  EXPECT_EQ(Example("stablehlo.cbrt $0", {"4xf32"}, "4xf32").verdict(),
            "it has no kernel for this 'stablehlo.cbrt', which has no equivalent in tfl");
  EXPECT_THAT(Example("stablehlo.tanh $0", {"1x1x1x1x4xf32"}, "1x1x1x1x4xf32").verdict(),
              HasSubstr("rank 5"));
  EXPECT_EQ(Example(R"("tf.AddV2"($0, $1))", {"1x9x4x8xf32", "1.0 : 4x8xf32"}, "*xf32").verdict(),
            "accepted");
  EXPECT_THAT(Example(R"("tf.AddV2"($0, $1))", {"1x9x4x8xf32", "4x8xf32"}, "*xf32").verdict(),
              HasSubstr("cannot broadcast"));
  // Only one of the two equivalents is among the GPU's ops.
  EXPECT_EQ(Example(R"("tf.Squeeze"($0))", {"1x4xf32"}, "4xf32").verdict(), "accepted");

  const std::string int8 = "x!quant.uniform<i8:f32, 0.1>";
  const auto strided = [&](llvm::StringRef window) {
    return Example(hloConvolution("stablehlo", nhwc, window), {"1x8x8x4" + int8, "1 : 1x1x4x4xi8"},
                   "?x?x?x4" + int8)
        .verdict("rule_set: 'hexagon_delegate'");
  };
  EXPECT_EQ(strided("stride = [3, 3]"), "accepted");
  EXPECT_EQ(strided("stride = [4, 1]"), "as 'conv_2d', stride_h is 4, and must be at most 3");
}

TEST(Dialects, ASelectIsJudgedAsAConverterLeavesIt) {
  const auto select = [](const std::string &condition, const std::string &first) {
    return Example(R"("tf.SelectV2"($0, $1, $2))", {condition, first, "0.0 : 1x1x1x1xf32"},
                   "1x2x4x8xf32");
  };
  EXPECT_THAT(select("true : i1", "1x2x4x8xf32").partTypes(), testing::IsEmpty());
  EXPECT_THAT(select("true : 1x2x4x8xi1", "1x2x4x8xf32").verdict(),
              HasSubstr("must not be constant"));
  EXPECT_EQ(select("1x2x4x8xi1", "1x2x4x8xf32").verdict(), "accepted");
  EXPECT_THAT(select("1x2x4x8xi1", "1x2x1x8xf32").verdict(), HasSubstr("must be a scalar"));
}

TEST(Dialects, AProfileSaysWhichDialectsAndOps) {
  const Example tanh("stablehlo.tanh $0", {"4xf32"}, "4xf32");
  const Example cbrt("stablehlo.cbrt $0", {"4xf32"}, "4xf32");
  const std::string gpu = "rule_set: 'gpu_delegate' ";
  EXPECT_EQ(tanh.verdict("ops { op: '*' }"), "it does not take the 'stablehlo' dialect");
  EXPECT_EQ(tanh.verdict("dialects: 'stablehlo' ops { op: 'tanh' }"), "accepted");
  EXPECT_THAT(tanh.verdict(gpu + "dialects: 'tfl'"), HasSubstr("does not take"));
  for (const char *struck : {"tanh", "stablehlo.tanh", "stablehlo.*"})
    EXPECT_THAT(tanh.verdict(gpu + text("without: '{0}'", struck)), HasSubstr("no kernel"));
  EXPECT_EQ(cbrt.verdict("ops { op: 'stablehlo.cbrt' }"), "accepted");
  EXPECT_EQ(cbrt.verdict("ops { op: 'stablehlo.*' }"), "accepted");
  EXPECT_EQ(tanh.verdict(gpu + "ops { op: 'stablehlo.tanh' require { inputs { min: 2 } } }"),
            "the number of operands is 1, and must be at least 2");
}

TEST(Dialects, EveryKnownOpHasAFinitePriceWhateverItIsGiven) {
  const std::vector<std::string> tensors = {"f32",
                                            "0x3xf32",
                                            "*xf32",
                                            "2x3x4x5xf32",
                                            "?x9xi32",
                                            "[-7, 9] : 2xi32",
                                            "2147483647x2147483647x9xi1"};
  const std::vector<std::string> values = {"-3", "array<i64: 9, -1, 0>", "[2147483648, 0]",
                                           "\"...,->[\"",
                                           "#vhlo.tensor_v1<dense<3> : tensor<99xi64>>"};
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases each run.
  const auto pick = [&](const std::vector<std::string> &from) {
    return from[random() % from.size()];
  };
  std::vector<llvm::StringRef> names;
  for (const OpInfo &info : allOpInfos())
    if (info.hasDecomposition)
      names.push_back(info.name);
  llvm::sort(names);
  for (const llvm::StringRef name : names)
    for (const size_t arity : {0, 1, 2, 3}) {
      std::vector<std::string> operands;
      while (operands.size() < arity)
        operands.push_back(pick(tensors));
      std::string attributes = "note";
      for (const char *key :
           {"broadcast_dimensions", "dimension", "dimensions", "equation", "feature_group_count",
            "input_spatial_dimensions", "ksize", "lhs_contracting_dimensions", "padding",
            "permutation", "rhs_contracting_dimensions", "strides", "window_dimensions"})
        attributes += text(", {0} = {1}", key, pick(values));
      const std::string op = text(R"("{0}{1}"({2}) {{{3}})", name.starts_with("hlo.") ? "m" : "",
                                  name, operandList(arity), attributes);
      const Example example(op, operands, tensors[random() % 5]);
      EXPECT_TRUE(std::isfinite(example.flops())) << op;
      EXPECT_GE(example.flops(), 0) << op;
      EXPECT_FALSE(example.verdict().empty());
      for (const std::string &type : example.partTypes())
        EXPECT_TRUE(isTflOpType(type)) << op;
    }
}

} // namespace
} // namespace tac
