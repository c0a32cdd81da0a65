#include "dialect/op_info.h"

#include "cost_models/work.h"
#include "formats/tflite/builtins.h"
#include "tests/unit/one_op.h"

#include <gmock/gmock.h>

using testing::ElementsAre;

namespace tac {
namespace {

TEST(OpInfo, RolesFollowFromTheDeclaredOperands) {
  const OpInfo &transposed = infoOf(OpKind::TransposeConv);
  EXPECT_EQ(transposed.type(), "transpose_conv");
  EXPECT_EQ(transposed.dataOperand, 2);
  EXPECT_THAT(transposed.shapeOperands, ElementsAre(0));
  EXPECT_THAT(transposed.weightOperands, ElementsAre(1));
  EXPECT_THAT(transposed.biasOperands, ElementsAre(3));
  EXPECT_THAT(infoOf(OpKind::Svdf).stateOperands, ElementsAre(4));
  EXPECT_THAT(infoOf(OpKind::Lstm).stateOperands, ElementsAre(18, 19));
}

TEST(OpInfo, OneKindServesEveryHloDialect) {
  for (const char *name : {"stablehlo.tanh", "mhlo.tanh", "vhlo.tanh_v2"}) {
    const AnyOp op(text(R"("{0}"($0))", name), {"4xf32"}, "4xf32");
    EXPECT_TRUE(isOp(op.view.op, OpKind::HloTanh)) << name;
  }
  EXPECT_TRUE(AnyOp(R"("other.tanh"($0))", {"4xf32"}, "4xf32").view.is(OpKind::Unknown));
}

TEST(OpInfo, ACustomOpGoesByItsCode) {
  const auto custom = [](const char *code) {
    return OneOp("custom", {"4xf32"}, "4xf32",
                 text(R"(custom_code = "{0}", custom_option = #tfl<const_bytes : "0x">)", code));
  };
  const OneOp known = custom("Resampler");
  EXPECT_TRUE(isOp(known.view.op, OpKind::Custom));
  EXPECT_EQ(workOf(known.view).kernel, v1::KERNEL_CLASS_RESIZE);
  EXPECT_TRUE(custom("Mine").view.is(OpKind::Custom));
}

TEST(OpInfo, EveryOpOfTheDialectIsDeclaredAndItsOptionsAreFound) {
  const auto context = makeContext();
  for (const mlir::RegisteredOperationName name :
       context->getRegisteredOperationsByDialect("tfl")) {
    EXPECT_TRUE(isTflOpType(name.stripDialect())) << name.getStringRef().str();
    // Without its options table, a builtin would lose its attributes.
    const tflite::Builtin *builtin = tflite::builtinForOp(name.getStringRef());
    if (builtin && builtin->kind != OpKind::Custom && !name.getAttributeNames().empty())
      EXPECT_NE(builtin->options, nullptr) << builtin->opName;
  }
}

} // namespace
} // namespace tac
