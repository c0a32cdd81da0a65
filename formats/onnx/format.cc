#include "formats/onnx/format.h"

#include "dialect/call_graph.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "formats/onnx/kept_fields.h"
#include "formats/onnx/reader.h"
#include "formats/onnx/writer.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace onnx {
namespace {

/// A file starts with its IR version, which is a small number in field 1.
bool startsWithVersion(StringRef bytes) {
  return bytes.size() >= 2 && bytes[0] == '\x08' && bytes[1] > 0;
}

absl::StatusOr<OwningOpRef<ModuleOp>> read(StringRef bytes, StringRef name, MLIRContext *context) {
  absl::StatusOr<OwningOpRef<ModuleOp>> module = readModel(bytes, context);
  TAC_RETURN_IF_ERROR(at(inFile(name), module.status()));
  return module;
}

bool isEntryNamed(const WireField &own, StringRef name) {
  return own.is(field::model::Metadata) && bytesIn(own.data, field::entry::Key) == name;
}

std::optional<StringRef> metadataNamed(ModuleOp module, StringRef name) {
  std::optional<StringRef> value;
  // Writing reports fields that are damaged.
  forEachKeptField(modelInfo(module), [&](const WireField &own) {
    if (isEntryNamed(own, name))
      value = bytesIn(own.data, field::entry::Value);
  }).IgnoreError();
  return value;
}

void removeMetadata(ModuleOp module, StringRef name) {
  std::string others;
  const auto keepOther = [&](const WireField &own) {
    others += isEntryNamed(own, name) ? "" : own.whole;
  };
  if (metadataNamed(module, name) && forEachKeptField(modelInfo(module), keepOther).ok())
    module->setAttr(modelAttribute, withEntry(modelInfo(module), info::fields,
                                              Builder(module).getStrArrayAttr({others})));
}

std::vector<std::string> externalFiles(ModuleOp module) {
  std::vector<std::string> files;
  for (const Attribute file : elementsOf(entry(modelInfo(module), info::externalFiles)))
    files.push_back(printable(stringOf(file)));
  return files;
}

void addNodes(Block &block, int32_t &graphCount, std::vector<SourceOperator> &nodes) {
  OperatorPosition next{graphCount++, 0};
  const std::string name = next.subgraph == 0 ? "main" : text("subgraph_{0}", next.subgraph);
  for (Operation &op : bodyOps(block)) {
    if (isOp(&op, OpKind::OnnxInitializer) || isOp(&op, OpKind::OnnxNoValue))
      continue;
    nodes.push_back({&op, next, name});
    ++next.index;
    if (!isOp(&op, OpKind::OnnxCall) && !isGroup(&op))
      for (Region &region : op.getRegions())
        for (Block &body : region)
          addNodes(body, graphCount, nodes);
  }
}

std::vector<SourceOperator> sourceOperators(ModuleOp module) {
  std::vector<SourceOperator> nodes;
  int32_t graphCount = 0;
  if (isOnnxModel(module))
    addNodes(primaryFunction(module).front(), graphCount, nodes);
  return nodes;
}

} // namespace
} // namespace onnx

constexpr ModelFormat onnxFormat = {.id = v1::MODEL_FORMAT_ONNX,
                                    .name = "onnx",
                                    .extension = ".onnx",
                                    .isDeployable = true,
                                    .hasWeakSignature = true,
                                    .hasTextMetadata = true,
                                    .detect = onnx::startsWithVersion,
                                    .read = onnx::read,
                                    .legalize = onnx::checkWritable,
                                    .write = onnx::writeModel,
                                    .writePartition = onnx::writePartition,
                                    .metadata = onnx::metadataNamed,
                                    .removeMetadata = onnx::removeMetadata,
                                    .externalFiles = onnx::externalFiles,
                                    .sourceOperators = onnx::sourceOperators};

} // namespace tac
