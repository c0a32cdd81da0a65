#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "dialect/op_version.h"
#include "partitioner/rewrites/catalogue.h"
#include "partitioner/rewrites/replacement.h"
#include "tests/unit/one_op.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Support/DebugStringHelper.h>

using namespace mlir;
using testing::ElementsAre;
using testing::IsEmpty;

namespace tac {
namespace {

v1::Device deviceWith(std::initializer_list<v1::Rewrite> rewrites) {
  v1::Device device;
  device.mutable_rewrites()->Add(rewrites.begin(), rewrites.end());
  return device;
}

std::vector<std::string> typesOf(ArrayRef<Operation *> ops) {
  const auto types = llvm::map_range(ops, opType);
  return {types.begin(), types.end()};
}

TEST(Rewrites, EachHasALitTest) {
  for (int number = v1::REWRITE_NONE + 1; number <= v1::Rewrite_MAX; ++number) {
    const std::string name = rewriteName(static_cast<v1::Rewrite>(number));
    EXPECT_TRUE(llvm::sys::fs::exists(TAC_SOURCE_DIR "/tests/lit/rewrites/" + name + ".mlir"))
        << name;
  }
}

TEST(Rewrites, CandidatesComeInTheOrderOfTheProfile) {
  const v1::Device device = deviceWith({v1::REWRITE_SUB_TO_ADD, v1::REWRITE_SQUEEZE_TO_RESHAPE,
                                        v1::REWRITE_REDUCE_RANK, v1::REWRITE_EQUALIZE_RANKS});
  const OneOp low("sub", {"2x3xf32", "3xf32"}, "2x3xf32", noActivation);
  EXPECT_THAT(candidatesFor(low.view.op, device),
              ElementsAre(v1::REWRITE_SUB_TO_ADD, v1::REWRITE_EQUALIZE_RANKS));
  const OneOp high("tanh", {"2x2x2x2x2xf32"}, "2x2x2x2x2xf32");
  EXPECT_THAT(candidatesFor(high.view.op, device), ElementsAre(v1::REWRITE_REDUCE_RANK));
}

TEST(Rewrites, TheOpsOfOneRewriteAreRewrittenInTurn) {
  const OneOp op("squared_difference", {"4xf32", "4xf32"}, "4xf32");
  const v1::Device device =
      deviceWith({v1::REWRITE_SUB_TO_ADD, v1::REWRITE_SQUARED_DIFFERENCE_TO_SUB_AND_MUL});
  EXPECT_THAT(typesOf(rewriteFully(op.view.op, device)), ElementsAre("mul", "add", "mul"));
  EXPECT_TRUE(succeeded(verify(*op.module)));
}

TEST(Rewrites, OneThatFailsHalfwayLeavesTheModuleAsItWas) {
  // The pool is built before it turns out that the result has another number of elements.
  const OneOp op("mean", {"1x4x4x2xf32", "[1, 2] : 2xi32"}, "1x3xf32");
  const std::string before = debugString(*op.module);
  EXPECT_THAT(rewrite(op.view.op, v1::REWRITE_MEAN_TO_AVERAGE_POOL), IsEmpty());
  EXPECT_EQ(debugString(*op.module), before);
}

TEST(Rewrites, OpsThatTheirTypesDoNotDescribeFullyAreLeftAlone) {
  EXPECT_TRUE(isRewritable(OneOp("tanh", {"4xf32"}, "4xf32").view.op));
  EXPECT_FALSE(isRewritable(OneOp("tanh", {"*xf32"}, "4xf32").view.op));
  EXPECT_FALSE(isRewritable(OneOp("tanh", {"0xf32"}, "0xf32").view.op));
  for (const char *attributes :
       {"tfl.operator = {has_unknown_fields}", "tfl.tensors = [{is_variable}]",
        "tfl.tensors = [{quantization = {scale = array<f32: 0.0>}}]"})
    EXPECT_FALSE(isRewritable(OneOp("tanh", {"4xf32"}, "4xf32", attributes).view.op)) << attributes;
}

TEST(Rewrites, TheResultKeepsItsNameButTheOpLosesItsStoredVersion) {
  const OneOp op("tanh", {"2x2x2x2x2xf32"}, "2x2x2x2x2xf32",
                 R"(tfl.operator = {version = 3}, tfl.tensors = [{name = "gate", index = 7}])");
  const std::vector<Operation *> made = rewrite(op.view.op, v1::REWRITE_REDUCE_RANK);
  ASSERT_THAT(typesOf(made), ElementsAre("reshape", "tanh", "reshape"));
  EXPECT_EQ(tensorName(made[1]->getResult(0)), "gate/tanh");
  EXPECT_EQ(opVersion(made[1]), 1);
  EXPECT_EQ(tensorName(made[2]->getResult(0)), "gate");
  EXPECT_EQ(integerOf(entry(tensorInfo(made[2]->getResult(0)), tensor_field::index)), 7);
}

TEST(Replacement, AConstantIsReshapedWithoutAnOp) {
  const OneOp op("add", {"2x3xf32", "[1.0, 2.0, 3.0] : 3xf32"}, "2x3xf32", noActivation);
  Replacement replacement(op.view.op);
  const Value reshaped = replacement.reshape(op.view.op->getOperand(1), {1, 3});
  EXPECT_THAT(shapeOf(reshaped), ElementsAre(1, 3));
  EXPECT_THAT(storedArray(reshaped)->values, ElementsAre(1, 2, 3));
}

} // namespace
} // namespace tac
