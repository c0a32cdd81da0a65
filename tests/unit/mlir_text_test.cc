#include "formats/mlir/printer.h"

#include "formats/context.h"
#include "formats/model_io.h"

#include <gtest/gtest.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/OperationSupport.h>

namespace tac {
namespace {

constexpr llvm::StringLiteral perChannelModule = R"mlir(
!weights = tensor<2x4x!quant.uniform<i8<-127:127>:f32:0, {0.0039215688593685627, 5.0e-1}>>
!unranked = tensor<*x!quant.uniform<u8:f32:1, {1.0e-30:3, 2.0:128}>>
func.func private @declared(!unranked) -> !weights
func.func @main(%x: !unranked) -> (!weights, tensor<2x4xf32>) {
  %0 = "tfl.pseudo_qconst"() <{qtype = !weights, value = dense<1> : tensor<2x4xi8>}> : () -> !weights
  %1 = "tfl.dequantize"(%0) : (!weights) -> tensor<2x4xf32>
  %2 = call @declared(%x) : (!unranked) -> !weights
  %3 = "other.loop"(%2) ({
  ^bb0(%carried: !weights):
    "other.yield"(%carried) : (!weights) -> ()
  }) {restated = !weights, nested = [!unranked]} : (!weights) -> !weights
  return %3, %1 : !weights, tensor<2x4xf32>
}
)mlir";

TEST(MlirText, PerChannelTypesPrintAsMlirPrintsThemAndAreLeftAsTheyWere) {
  const auto context = makeContext();
  const auto module = readModule(perChannelModule, "test", context.get());
  ASSERT_TRUE(module.ok()) << module.status();
  const mlir::OwningOpRef<mlir::ModuleOp> original = module->get().clone();

  for (const bool generic : {false, true}) {
    const auto flags = mlir::OpPrintingFlags().printGenericOpForm(generic);
    std::string ours;
    std::string mlirs;
    llvm::raw_string_ostream ourStream(ours);
    llvm::raw_string_ostream mlirStream(mlirs);
    printModule(**module, flags, ourStream);
    mlir::AsmState state(*original, flags);
    original.get()->print(mlirStream, state);
    EXPECT_EQ(ours, mlirs);
    EXPECT_TRUE(mlir::OperationEquivalence::isEquivalentTo(**module, *original,
                                                           mlir::OperationEquivalence::None));
  }
}

} // namespace
} // namespace tac
