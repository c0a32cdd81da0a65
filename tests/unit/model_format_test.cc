#include "formats/model_io.h"

#include <gmock/gmock.h>

using namespace mlir;

namespace tac {
namespace {

constexpr StringLiteral twoOps = R"(func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tfl.tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %z = "tfl.exp"(%y) : (tensor<4xf32>) -> tensor<4xf32>
  return %z : tensor<4xf32>
})";

/// The same model as an .onnx file, with no types: y = Tanh(x), z = Exp(y), in opset 13.
constexpr StringLiteral twoOnnxOps = "\x08\x07\x3a\x25"
                                     "\x0a\x0c\x0a\x01x\x12\x01y\x22\x04Tanh"
                                     "\x0a\x0b\x0a\x01y\x12\x01z\x22\x03"
                                     "Exp"
                                     "\x5a\x03\x0a\x01x\x62\x03\x0a\x01z"
                                     "\x42\x02\x10\x0d";

std::string written(const ModelFormat &format, const WriteOptions &options = {}) {
  const auto context = makeContext();
  const StringRef model = format.id == v1::MODEL_FORMAT_ONNX ? twoOnnxOps : twoOps;
  const OwningOpRef<ModuleOp> module = readModule(model, "model", context.get()).value();
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  EXPECT_EQ(format.legalize(*module), absl::OkStatus());
  EXPECT_EQ(format.write(*module, options, stream), absl::OkStatus());
  return bytes;
}

TEST(ModelFormat, EachIsDetectedAndReadFromWhatItWrites) {
  for (const ModelFormat *format : allFormats()) {
    SCOPED_TRACE(format->name.str());
    EXPECT_EQ(&formatWithId(format->id), format);
    EXPECT_EQ(formatNamed(format->name.upper()), format);
    const std::string bytes = written(*format);
    EXPECT_EQ(detectFormat(bytes).read, format->read);
    const auto context = makeContext();
    const auto module = readModule(bytes, "copy", context.get());
    ASSERT_EQ(module.status(), absl::OkStatus());
    auto function = *module->get().getOps<func::FuncOp>().begin();
    EXPECT_EQ(function.front().getOperations().size(), 3);
  }
}

TEST(ModelFormat, DeployableOnesKeepMetadataAndNumberTheirOperators) {
  for (const ModelFormat *format : allFormats()) {
    if (!format->isDeployable)
      continue;
    const auto count = [](const OperatorPositions &all) { return std::to_string(all.size()); };
    const std::string bytes = written(*format, {.metadataName = "count", .metadata = count});
    const auto context = makeContext();
    const OwningOpRef<ModuleOp> module = readModule(bytes, "copy", context.get()).value();
    EXPECT_EQ(storedMetadata(*module, "count"), "2");
    removeStoredMetadata(*module, "count");
    EXPECT_EQ(storedMetadata(*module, "count"), std::nullopt);
    const std::vector<SourceOperator> operators = sourceOperators(*module);
    ASSERT_EQ(operators.size(), 2);
    EXPECT_THAT(operators[1].op->getName().getStringRef(), testing::AnyOf("tfl.exp", "onnx.Exp"));
    EXPECT_EQ(operators[1].position.index, 1);
  }
}

} // namespace
} // namespace tac
