#include "tests/unit/one_op.h"

#include <gtest/gtest.h>

namespace tac {
namespace {

std::string shapeOf(llvm::StringRef name, const std::vector<std::string> &operands,
                    llvm::StringRef attributes = "") {
  const OneOp op(name, operands, "*xf32", attributes);
  return text("{0:$[x]}", llvm::iterator_range(op.view.output().shape));
}

TEST(ShapeInference, Windows) {
  EXPECT_EQ(shapeOf("conv_2d", {"2x9x8x3xf32", "5x3x3x3xf32", "none"}, window(2)), "2x5x4x5");
  EXPECT_EQ(shapeOf("depthwise_conv_2d", {"1x9x9x3xf32", "1x3x3x6xf32", "none"},
                    window(1, "depth_multiplier = 2 : i32, dilation_h_factor = 2 : i32", "VALID")),
            "1x5x7x6");
  EXPECT_EQ(shapeOf("max_pool_2d", {"1x9x9x3xf32"},
                    window(2, "filter_height = 2 : i32, filter_width = 3 : i32", "VALID")),
            "1x4x4x3");
}

TEST(ShapeInference, Products) {
  EXPECT_EQ(shapeOf("fully_connected", {"2x3x8xf32", "5x8xf32", "none"}, noActivation), "6x5");
  EXPECT_EQ(shapeOf("batch_matmul", {"2x1x3x8xf32", "4x5x8xf32"}, "adj_y = true"), "2x4x3x5");
  EXPECT_EQ(shapeOf("add", {"3x1xf32", "2x1x4xf32"}, noActivation), "2x3x4");
  EXPECT_EQ(shapeOf("mean", {"2x3x4xf32", "[-1, 0] : 2xi32"}), "3");
}

TEST(ShapeInference, DataMovement) {
  EXPECT_EQ(shapeOf("reshape", {"2x3x4xf32", "[-1, 2] : 2xi32"}), "12x2");
  EXPECT_EQ(shapeOf("transpose", {"2x3x4xf32", "[2, 0, 1] : 3xi32"}), "4x2x3");
  EXPECT_EQ(shapeOf("pad", {"2x3xf32", "[[1, 0], [2, 2]] : 2x2xi32"}), "3x7");
  EXPECT_EQ(shapeOf("pack", {"2x3xf32", "2x3xf32"}, "axis = -1 : i32, values_count = 2 : i32"),
            "2x3x2");
  EXPECT_EQ(shapeOf("gather", {"2x9x4xf32", "5x6xi32"}, "axis = 1 : i32"), "2x5x6x4");
  EXPECT_EQ(shapeOf("slice", {"5x9xf32", "[1, 2] : 2xi32", "[2, -1] : 2xi32"}), "2x7");
  EXPECT_EQ(shapeOf("strided_slice",
                    {"5x9xf32", "[1, -1] : 2xi32", "[2, 0] : 2xi32", "[1, -2] : 2xi32"},
                    "shrink_axis_mask = 1 : i32, end_mask = 2 : i32"),
            "5");
}

TEST(ShapeInference, FollowsAShapeThatTheModelComputes) {
  const auto context = makeContext();
  const auto module = readModule(R"(func.func @main(%x: tensor<?x?x8xf32>) -> tensor<?x?xf32> {
      %first = arith.constant dense<1> : tensor<i32>
      %rest = arith.constant dense<-1> : tensor<i32>
      %shape = "tfl.shape"(%x) : (tensor<?x?x8xf32>) -> tensor<3xi32>
      %n = "tfl.gather"(%shape, %first) {axis = 0 : i32} : (tensor<3xi32>, tensor<i32>) -> tensor<i32>
      %new = "tfl.pack"(%n, %rest) {axis = 0 : i32, values_count = 2 : i32}
          : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
      %y = "tfl.reshape"(%x, %new) : (tensor<?x?x8xf32>, tensor<2xi32>) -> tensor<?x?xf32>
      return %y : tensor<?x?xf32> })",
                                 "test", context.get())
                          .value();
  mlir::Block &body = primaryFunction(*module).front();
  const ModelFacts facts(*module, {{body.getArgument(0), Shape{2, 7, 8}}});
  const TensorFacts &result = facts.tensor(body.back().getOperand(0));
  EXPECT_EQ(result.shape, (Shape{7, 16}));
  EXPECT_TRUE(result.dynamic);
  EXPECT_FALSE(result.guessed);
}

} // namespace
} // namespace tac
