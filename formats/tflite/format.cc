#include "formats/tflite/format.h"

#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "formats/tflite/fields.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/metadata.h"
#include "formats/tflite/reader.h"
#include "formats/tflite/stale_metadata.h"
#include "formats/tflite/verifier.h"
#include "formats/tflite/writer.h"
#include "support/text.h"

#include <llvm/Support/JSON.h>

using namespace mlir;

namespace tac {
namespace tflite {
namespace {

absl::StatusOr<OwningOpRef<ModuleOp>> read(StringRef bytes, StringRef name, MLIRContext *context) {
  absl::StatusOr<OwningOpRef<ModuleOp>> module = readModel(bytes, context);
  TAC_RETURN_IF_ERROR(at(inFile(name), module.status()));
  return module;
}

std::vector<std::string> readWarnings(ModuleOp module) {
  const StringAttr unknown = entry(modelInfo(module), model_field::unknownField);
  if (!unknown)
    return {};
  return {text("{0} is newer than this tool's schema: it was not read, and the model cannot be "
               "written as .tflite",
               printable(unknown))};
}

std::vector<std::string> partitionWarnings(ModuleOp module) {
  if (!entry(modelInfo(module), model_field::appendedZip))
    return {};
  return {"the split files leave out the appended zip, which belongs to the whole model"};
}

std::string subgraphName(func::FuncOp function, size_t index) {
  StringRef name = stringOf(entry(subgraphInfo(function), subgraph_field::name));
  if (const std::vector<Signature> signatures = signaturesOf(function);
      name.empty() && !signatures.empty())
    name = signatures.front().key;
  if (name.empty())
    return index == 0 ? "main" : text("subgraph_{0}", index);
  return llvm::json::isUTF8(name) ? name.str() : printable(name);
}

std::vector<SourceOperator> sourceOperators(ModuleOp module) {
  std::vector<SourceOperator> operators;
  llvm::StringMap<int> uses;
  for (auto [subgraph, function] : llvm::enumerate(module.getOps<func::FuncOp>())) {
    if (function.isExternal() || !function->hasAttr(attr::subgraph))
      continue;
    std::string name = subgraphName(function, subgraph);
    if (const int use = ++uses[name]; use > 1)
      name += text(" ({0})", use);
    int32_t index = 0;
    for (Operation &op : function.front())
      if (Operation *payload = payloadOf(&op); payload->getDiscardableAttr(attr::operatorInfo))
        operators.push_back({payload, {static_cast<int32_t>(subgraph), index++}, name});
  }
  return operators;
}

} // namespace
} // namespace tflite

constexpr ModelFormat tfliteFormat = {.id = v1::MODEL_FORMAT_TFLITE,
                                      .name = "tflite",
                                      .extension = ".tflite",
                                      .isDeployable = true,
                                      .detect = tflite::hasTfliteIdentifier,
                                      .read = tflite::read,
                                      .legalize = tflite::lowerForTflite,
                                      .write = tflite::writeModel,
                                      .writePartition = tflite::writePartition,
                                      .metadata = tflite::metadataNamed,
                                      .removeMetadata = tflite::removeMetadata,
                                      .recordNumbering = tflite::recordNumbering,
                                      .dropStaleMetadata = tflite::dropStaleMetadata,
                                      .dropWholeModelMetadata = tflite::dropWholeModelMetadata,
                                      .readWarnings = tflite::readWarnings,
                                      .partitionWarnings = tflite::partitionWarnings,
                                      .sourceOperators = tflite::sourceOperators};

} // namespace tac
