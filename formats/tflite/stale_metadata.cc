#include "formats/tflite/stale_metadata.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "formats/tflite/metadata.h"
#include "support/status.h"

#include <llvm/Support/xxhash.h>

using namespace mlir;

namespace tac::tflite {
namespace {

constexpr llvm::StringLiteral numberingAttribute = "tfl.numbering";

/// The entries that refer to operators or tensors by their positions.
constexpr std::array<StringRef, 2> positionalKeys = {"OfflineMemoryAllocation", "tac_plan"};

bool hasPositionalMetadata(ModuleOp module) {
  return llvm::any_of(positionalKeys, [&](StringRef key) { return metadataNamed(module, key); });
}

/// Covers the order of the operators, and the index and shape of each tensor that they use.
StringAttr numberingOf(ModuleOp module) {
  std::string description;
  llvm::raw_string_ostream stream(description);
  const auto describe = [&](Value tensor) {
    stream << ' ' << integerOf(entry(tensorInfo(tensor), tensor_field::index)).value_or(-1);
    if (auto type = dyn_cast<RankedTensorType>(tensor.getType()))
      for (const int64_t size : type.getShape())
        stream << 'x' << size;
  };
  module.walk([&](Operation *op) {
    if (isLiteral(op))
      return;
    stream << '\n' << op->getName();
    llvm::for_each(op->getOperands(), describe);
    llvm::for_each(op->getResults(), describe);
  });
  return StringAttr::get(module.getContext(), llvm::utohexstr(llvm::xxh3_64bits(description)));
}

std::vector<std::string> drop(ModuleOp module, ArrayRef<StringRef> keys, const char *warning) {
  std::vector<std::string> warnings;
  for (const StringRef key : keys)
    if (metadataNamed(module, key)) {
      removeMetadata(module, key);
      warnings.push_back(text(warning, key));
    }
  module->removeAttr(numberingAttribute);
  return warnings;
}

} // namespace

void recordNumbering(ModuleOp module) {
  if (!hasPositionalMetadata(module) || module->hasAttr(numberingAttribute))
    return;
  // Other tools' MLIR does not keep the tensors' indices, and a partitioned module is reordered.
  const auto isPlaced = [](Operation *op) {
    return op->hasAttr(attr::device) ? WalkResult::interrupt() : WalkResult::advance();
  };
  if (module->hasAttr(attr::model) && !module.walk(isPlaced).wasInterrupted())
    module->setAttr(numberingAttribute, numberingOf(module));
}

std::vector<std::string> dropStaleMetadata(ModuleOp module) {
  if (hasPositionalMetadata(module) && module->getAttr(numberingAttribute) == numberingOf(module))
    return {};
  return drop(module, positionalKeys,
              "the metadata {0} was dropped, because it depends on an order of ops and tensors "
              "that the output does not have");
}

std::vector<std::string> dropWholeModelMetadata(ModuleOp module) {
  SmallVector<StringRef> keys = {modelDescriptionKey};
  llvm::append_range(keys, positionalKeys);
  return drop(module, keys, "a split model leaves out the metadata {0}, which describes the whole");
}

} // namespace tac::tflite
