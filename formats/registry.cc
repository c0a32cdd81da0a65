#include "formats/registry.h"

#include "dialect/onnx/ir.h"
#include "formats/bundle/bundle.h"
#include "formats/mlir/format.h"
#include "formats/onnx/format.h"
#include "formats/tflite/format.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

constexpr std::array formats = {&mlirTextFormat, &mlirGenericFormat, &mlirBytecodeFormat,
                                &tfliteFormat, &onnxFormat};

template <typename Predicate>
const ModelFormat *findFormat(Predicate matches, const ModelFormat *fallback) {
  const auto *found = llvm::find_if(formats, [&](auto *format) { return matches(*format); });
  return found == formats.end() ? fallback : *found;
}

template <typename Element>
std::vector<Element> fromEveryFormat(std::vector<Element> (*ModelFormat::*ask)(ModuleOp),
                                     ModuleOp module) {
  std::vector<Element> all;
  for (const ModelFormat *format : formats)
    if (format->*ask)
      std::ranges::move((format->*ask)(module), std::back_inserter(all));
  return all;
}

} // namespace

ArrayRef<const ModelFormat *> allFormats() { return formats; }

const ModelFormat &formatWithId(v1::ModelFormat id) {
  if (bundleFormatWithId(id))
    return tfliteFormat;
  return *findFormat([&](const ModelFormat &format) { return format.id == id; }, &mlirTextFormat);
}

const ModelFormat *formatNamed(StringRef name) {
  return findFormat([&](const ModelFormat &format) { return format.name.equals_insensitive(name); },
                    nullptr);
}

const ModelFormat &detectFormat(StringRef bytes) {
  const StringRef head = bytes.take_front(detectedBytes);
  return *findFormat(
      [&](const ModelFormat &format) { return format.detect && format.detect(head); },
      &mlirTextFormat);
}

const ModelFormat &deploymentFormat() { return tfliteFormat; }

const ModelFormat &deploymentFormatOf(ModuleOp module) {
  return onnx::isOnnxModel(module) ? onnxFormat : tfliteFormat;
}

std::string listOfExtensions() {
  SmallVector<StringRef> extensions;
  for (const ModelFormat *format : formats)
    if (!format->extension.empty())
      extensions.push_back(format->extension);
  return text("{0} or {1}", llvm::join(llvm::drop_end(extensions), ", "), extensions.back());
}

std::optional<StringRef> storedMetadata(ModuleOp module, StringRef name) {
  for (const ModelFormat *format : formats)
    if (const auto data = format->metadata ? format->metadata(module, name) : std::nullopt)
      return data;
  return std::nullopt;
}

void removeStoredMetadata(ModuleOp module, StringRef name) {
  for (const ModelFormat *format : formats)
    if (format->removeMetadata)
      format->removeMetadata(module, name);
}

void recordNumbering(ModuleOp module) {
  for (const ModelFormat *format : formats)
    if (format->recordNumbering)
      format->recordNumbering(module);
}

std::vector<std::string> dropStaleMetadata(ModuleOp module) {
  return fromEveryFormat(&ModelFormat::dropStaleMetadata, module);
}

std::vector<std::string> dropWholeModelMetadata(ModuleOp module) {
  return fromEveryFormat(&ModelFormat::dropWholeModelMetadata, module);
}

std::vector<std::string> readWarnings(ModuleOp module) {
  return fromEveryFormat(&ModelFormat::readWarnings, module);
}

std::vector<std::string> partitionWarnings(ModuleOp module) {
  return fromEveryFormat(&ModelFormat::partitionWarnings, module);
}

std::vector<std::string> externalFiles(ModuleOp module) {
  return fromEveryFormat(&ModelFormat::externalFiles, module);
}

std::vector<SourceOperator> sourceOperators(ModuleOp module) {
  return fromEveryFormat(&ModelFormat::sourceOperators, module);
}

} // namespace tac
