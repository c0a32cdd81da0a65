#include "cost_models/calibration/terms.h"
#include "dialect/op_info.h"
#include "support/proto_io.h"
#include "tests/unit/one_op.h"

#include <gmock/gmock.h>

#include <cmath>

namespace tac {
namespace {

double flopsOf(const OneOp &op) { return workOf(op.view).flops; }

TEST(Work, CountsAMultiplyAddAsTwo) {
  EXPECT_EQ(
      flopsOf({"conv_2d", {"1x8x8x3xf32", "16x3x3x3xf32", "none"}, "1x4x4x16xf32", window(2)}),
      2 * (4 * 4 * 16) * (3 * 3 * 3));
  EXPECT_EQ(
      flopsOf({"conv_2d", {"1x8x8x8xf32", "16x1x1x2xf32", "none"}, "1x8x8x16xf32", window(1)}),
      2 * (8 * 8 * 16) * 2);
  EXPECT_EQ(flopsOf({"depthwise_conv_2d",
                     {"1x8x8x4xf32", "1x5x5x4xf32", "none"},
                     "1x8x8x4xf32",
                     window(1, "depth_multiplier = 1 : i32")}),
            2 * (8 * 8 * 4) * 25);
  EXPECT_EQ(flopsOf({"transpose_conv",
                     {"[1, 8, 8, 5] : 4xi32", "5x2x2x3xf32", "1x4x4x3xf32", "none"},
                     "1x8x8x5xf32",
                     window(2)}),
            2 * (4 * 4 * 3) * (2 * 2 * 5));
  EXPECT_EQ(flopsOf({"fully_connected", {"3x8xf32", "5x8xf32", "none"}, "3x5xf32", noActivation}),
            2 * 3 * 5 * 8);
  EXPECT_EQ(flopsOf({"batch_matmul", {"2x8x3xf32", "2x8x5xf32"}, "2x3x5xf32", "adj_x = true"}),
            2 * 2 * 3 * 5 * 8);
}

TEST(Work, AGatherReadsOnlyWhatItPicks) {
  const OneOp op("gather", {"1.0 : 30000x64xf32", "4xi32"}, "4x64xf32", "axis = 0 : i32");
  EXPECT_DOUBLE_EQ(workOf(op.view).weights.bytes, 4 * 64 * 4);
}

TEST(Work, AProductsClassFollowsItsOperands) {
  const auto classOf = [](const std::string &rows, const std::string &right) {
    return workOf(OneOp("batch_matmul", {rows + "x4xf32", right}, rows + "x5xf32").view).kernel;
  };
  EXPECT_EQ(classOf("1", "1.0 : 4x5xf32"), v1::KERNEL_CLASS_MATMUL);
  EXPECT_EQ(classOf("64", "1.0 : 4x5xf32"), v1::KERNEL_CLASS_GEMM);
  EXPECT_EQ(classOf("64", "4x5xf32"), v1::KERNEL_CLASS_ATTENTION);
}

TEST(Work, AMeanOfTheLastAxisIsANormalizationWithOrWithoutKeptDimensions) {
  const auto classOf = [](const std::string &input, const std::string &result) {
    return workOf(OneOp("mean", {input, "2xi32"}, result).view).kernel;
  };
  EXPECT_EQ(classOf("1x197x768xf32", "1x197x1xf32"), v1::KERNEL_CLASS_NORMALIZATION);
  EXPECT_EQ(classOf("1x197x768xf32", "197xf32"), v1::KERNEL_CLASS_NORMALIZATION);
  EXPECT_EQ(classOf("1x7x7x49xf32", "1x49xf32"), v1::KERNEL_CLASS_REDUCTION);
}

TEST(Work, Int4WeightsAreReadAsStoredOnlyWhereTheDeviceKeepsThem) {
  const OneOp op("fully_connected", {"1x8xf32", "1 : 5x8xi4", "none"}, "1x5xf32", noActivation);
  const Work work = workOf(op.view);
  EXPECT_EQ(work.precision, v1::PRECISION_HYBRID_INT4);
  v1::Device gpu;
  gpu.set_float_bytes(2);
  EXPECT_EQ(DeviceModel(gpu).bytesOfWeights(work.weights, work), 80);
  gpu.set_keeps_integer_weights(true);
  EXPECT_EQ(DeviceModel(gpu).bytesOfWeights(work.weights, work), 20);
}

TEST(Work, ACacheThatIsReturnedIsUpdatedInPlace) {
  const OneOp op("dynamic_update_slice", {"100x4xf32", "1x4xf32", "2xi32"}, "100x4xf32");
  EXPECT_EQ(workOf(op.view).written.elements, 400);
  op.view.op->getNextNode()->insertOperands(0, op.view.op->getResults());
  EXPECT_EQ(workOf(op.view).written.elements, 4);
}

TEST(Work, ADynamicBatchIsNotFree) {
  EXPECT_EQ(flopsOf({"fully_connected", {"?x8xf32", "5x8xf32", "none"}, "?x5xf32", noActivation}),
            2 * 5 * 8);
}

TEST(Work, BytesFollowTheStorageType) {
  const auto bytesOf = [](const std::string &type) {
    return OneOp("abs", {type}, type).view.input(0).bytes();
  };
  EXPECT_EQ(bytesOf("10x!quant.uniform<i16:f32, 0.1>"), 20);
  EXPECT_EQ(bytesOf("10xcomplex<f32>"), 80);
  EXPECT_EQ(bytesOf("10xi4"), 5);
  EXPECT_EQ(bytesOf("10xi1"), 10);
}

TEST(Work, TheInferenceTypeFollowsTheOperands) {
  const auto typeOf = [](const std::string &data, const std::string &weights) {
    return nameOf(inferenceTypeOf(
        OneOp("fully_connected", {data, weights, "5xi32"}, "1x5xf32", noActivation).view));
  };
  EXPECT_EQ(typeOf("1x8xf32", "5x8xf32"), "FLOAT");
  EXPECT_EQ(typeOf("1x8xf32", "5x8xi4"), "HYBRID");
  EXPECT_EQ(typeOf("1x8x!quant.uniform<i8:f32, 0.1>", "5x8xi8"), "QUANTIZED_INT8");
  EXPECT_EQ(typeOf("1x8x!quant.uniform<u8:f32, 0.1>", "5x8xui8"), "QUANTIZED_UINT8");
  EXPECT_EQ(typeOf("1x8x!quant.uniform<i16:f32, 0.1>", "5x8xi8"), "QUANTIZED_INT16");
}

TEST(DeviceModel, UsesTheMostSpecificEntry) {
  v1::Device device;
  ASSERT_TRUE(parseTextProto(R"(
      kernels { fixed_us: 1 }
      kernels { precision: PRECISION_INT8 fixed_us: 2 }
      kernels { kernel: KERNEL_CLASS_POOL fixed_us: 3 }
      kernels { kernel: KERNEL_CLASS_MATMUL precision: PRECISION_FLOAT fixed_us: 4 us_per_mflop: 10
                us_per_mb_read: 100 us_per_mb_written: 1000 us_per_mb_weights: 10000 })",
                             "test", device)
                  .ok());
  const DeviceModel model(device);
  EXPECT_EQ(model.costOf(Work{v1::KERNEL_CLASS_COPY, v1::PRECISION_FLOAT}).us, 1);
  EXPECT_EQ(model.costOf(Work{v1::KERNEL_CLASS_POOL, v1::PRECISION_INT8}).us, 3);
  Work product{
      v1::KERNEL_CLASS_MATMUL, v1::PRECISION_INT8, 1e6, {2e6, 2e6}, {3e6, 3e6}, {4e6, 4e6}};
  EXPECT_EQ(model.costOf(product).us, 2);
  product.precision = v1::PRECISION_FLOAT;
  EXPECT_EQ(model.costOf(product).us, 43214);

  // A device that computes in half floats gives 8-bit models no discount.
  device.set_float_bytes(2);
  product.precision = v1::PRECISION_INT8;
  EXPECT_EQ(model.costOf(product).us, 86414);
}

TEST(Work, EveryOpThatComputesHasAKernelClass) {
  OneOp op("abs", {"4xf32"}, "4xf32");
  std::vector<std::string> unknown;
  for (const OpInfo &info : allOpInfos()) {
    op.view.setKind(info.kind);
    if (isTflOpType(info.type()) && workOf(op.view).kernel == v1::KERNEL_CLASS_UNSPECIFIED)
      unknown.emplace_back(info.type());
  }
  // These declare a tensor, run a body, or stand for any op.
  EXPECT_THAT(unknown, testing::UnorderedElementsAre(
                           "builtin", "call_once", "control_node", "custom", "custom_tf",
                           "external_const", "if", "no_value", "poly_call", "pseudo_const",
                           "pseudo_qconst", "pseudo_sparse_const", "pseudo_sparse_qconst",
                           "uninitialized", "while", "yield"));
}

TEST(Work, IsFiniteWhateverAnOpLacks) {
  const OneOp op("add_n", {"2x3xf32", "f32", "0x3x4x5xi8"}, "2x3xf32");
  for (const OpInfo &info : allOpInfos())
    for (const size_t inputs : {0, 1, 2, 3})
      for (const size_t outputs : {0, 1}) {
        OpView view = op.view;
        view.setKind(info.kind);
        view.inputs.truncate(inputs);
        view.outputs.truncate(outputs);
        EXPECT_TRUE(std::isfinite(workOf(view).flops)) << view.type;
      }
}

KernelRun kernelRunOf(llvm::StringRef settings, const OneOp &op, Fusion fusion = Fusion::Alone) {
  v1::Device device;
  EXPECT_TRUE(parseTextProto(text("kernels {{ fixed_us: 5 } {0}", settings), "test", device).ok());
  return DeviceModel(device).costOf(workOf(op.view), fusion).kernels.front();
}

TEST(DeviceModel, IdleLanesCostAsMuchAsBusyOnes) {
  const OneOp op("conv_2d", {"1x8x8x3xf32", "6x1x1x3xf32", "none"}, "1x8x8x6xf32", window(1));
  const auto flops = [&](llvm::StringRef settings) {
    return kernelRunOf(settings, op).amounts.megaflops * 1e6;
  };
  EXPECT_DOUBLE_EQ(flops(""), 2 * 64 * 6 * 3);
  EXPECT_DOUBLE_EQ(flops("channel_alignment: 4"), 2 * 64 * 8 * 4);
  EXPECT_DOUBLE_EQ(flops("parallel_outputs: 1000"), 2 * 1000 * 3);
}

/// Launches, flops, and bytes read, written and from main memory.
Terms tiledAmountsOf(const OneOp &op, llvm::StringRef tiling = "") {
  Terms terms =
      termsOf(kernelRunOf(text("channel_alignment: 32 tiling {{ float_bytes: 2 {0} }", tiling), op)
                  .amounts);
  for (double &term : llvm::drop_begin(terms))
    term = std::round(term * 1e6);
  return terms;
}

TEST(Tiling, PadsActivationsAndNarrowsOnlyFloats) {
  EXPECT_EQ(tiledAmountsOf({"abs", {"10x3xf32"}, "10x3xf32"}), (Terms{1, 30, 640, 640, 0}));
  EXPECT_EQ(tiledAmountsOf({"abs", {"10x3xi8"}, "10x3xi8"}), (Terms{1, 30, 320, 320, 0}));
}

TEST(Tiling, ATensorThatDoesNotFitGoesThroughMainMemory) {
  const OneOp op("add", {"10x32xf32", "32xf32"}, "10x32xf32", noActivation);
  EXPECT_EQ(tiledAmountsOf(op, "largest_tensor_bytes: 640")[weightsTerm], 0);
  EXPECT_EQ(tiledAmountsOf(op, "largest_tensor_bytes: 639")[weightsTerm], 2 * 640);
}

TEST(Tiling, AConvolutionComputesWholeTilesWhileItsWeightsArrive) {
  // Eight groups of 4 channels fill the output channels of one tile.
  const OneOp op("conv_2d", {"1x7x7x32xf32", "1.0 : 32x1x1x4xf32", "none"}, "1x7x7x32xf32",
                 window(1));
  EXPECT_EQ(tiledAmountsOf(op)[1], 2 * 49 * 32 * 32);
  EXPECT_EQ(tiledAmountsOf(op, "side: 8")[1], 2 * 64 * 32 * 32);
  EXPECT_EQ(tiledAmountsOf(op, "free_flops_per_weight_byte: 10")[1], (2 * 49 * 32 * 32) - 2560);
  EXPECT_EQ(tiledAmountsOf(op, "free_flops_per_weight_byte: 1000")[1], 0);
}

TEST(Tiling, AnOpThatKeepsItsTilesIsFree) {
  const auto reshape = [](const std::string &result) {
    return tiledAmountsOf({"reshape", {"4x4x6xf32", "2xi32"}, result})[0];
  };
  EXPECT_EQ(reshape("16x6xf32"), 0);
  EXPECT_EQ(reshape("4x24xf32"), 1);
  const auto concatenation = [](int channels) {
    const std::string half = text("4x{0}xf32", channels);
    return tiledAmountsOf({"concatenation",
                           {half, half},
                           text("4x{0}xf32", 2 * channels),
                           text("axis = 1 : i32, {0}", noActivation)})[0];
  };
  EXPECT_EQ(concatenation(32), 0);
  EXPECT_EQ(concatenation(16), 1);
}

TEST(DeviceModel, WinogradNeedsChannelsTilesAndStrideOne) {
  const auto kernelOf = [](llvm::StringRef limits, int stride) {
    const OneOp op("conv_2d", {"1x16x16x8xf32", "8x3x3x8xf32", "none"},
                   text("1x{0}x{0}x8xf32", 16 / stride), window(stride));
    return kernelRunOf(text("winograd {{ {0} }", limits), op).kernel;
  };
  EXPECT_EQ(kernelOf("min_channels: 8 min_tiles: 16", 1), v1::KERNEL_CLASS_WINOGRAD);
  EXPECT_EQ(kernelOf("min_channels: 9", 1), v1::KERNEL_CLASS_CONVOLUTION);
  EXPECT_EQ(kernelOf("min_tiles: 17", 1), v1::KERNEL_CLASS_CONVOLUTION);
  EXPECT_EQ(kernelOf("", 2), v1::KERNEL_CLASS_CONVOLUTION);
}

TEST(DeviceModel, AFusedOpReadsOnlyItsOtherOperand) {
  const OneOp op("add", {"250000xf32", "250000xf32"}, "250000xf32", noActivation);
  const auto amountsOn = [&](llvm::StringRef settings) {
    return termsOf(kernelRunOf(settings, op, Fusion::WithProducer).amounts);
  };
  EXPECT_EQ(amountsOn("kernels { kernel: KERNEL_CLASS_FUSED }"), (Terms{1, 0.25, 1, 0, 0}));
  EXPECT_EQ(amountsOn(""), (Terms{1, 0.25, 2, 1, 0}));
  EXPECT_EQ(amountsOn("kernels { kernel: KERNEL_CLASS_FUSED fixed_us: 6 }"), amountsOn(""));
}

} // namespace
} // namespace tac
