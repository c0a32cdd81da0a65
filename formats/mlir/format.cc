#include "formats/mlir/format.h"

#include "dialect/diagnostics.h"
#include "dialect/foreign/dialects.h"
#include "dialect/foreign/vhlo.h"
#include "formats/mlir/bytecode.h"
#include "formats/mlir/nesting.h"
#include "formats/mlir/printer.h"
#include "formats/mlir/text_size.h"
#include "support/text.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

using namespace mlir;

namespace tac {
namespace {

using ReadResult = absl::StatusOr<OwningOpRef<ModuleOp>>;

/// An op's location may be in the source that the file was made from, or be unknown.
absl::Status namingFile(StringRef name, const absl::Status &status) {
  const std::optional<Place> place = placeOf(status);
  return place && StringRef(place->file).starts_with(name) ? status : at(inFile(name), status);
}

ReadResult parse(std::unique_ptr<llvm::MemoryBuffer> source, StringRef name, MLIRContext *context) {
  const bool isBinary = isBytecode(*source);
  // Shared, so that bytecode's resources can point into the source rather than copy it.
  const auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(source), {});
  const ErrorCapture errors(context);
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (module)
    TAC_RETURN_IF_ERROR(at(inFile(name), checkAttributeNesting(*module)));
  if (module && isBinary)
    TAC_RETURN_IF_ERROR(at(inFile(name), verifyAttributesAndTypes(*module)));
  if (!module || failed(verify(*module)))
    return namingFile(name, errors.status());
  TAC_RETURN_IF_ERROR(namingFile(name, foreign::raiseVhloFunctions(*module)));
  TAC_RETURN_IF_ERROR(namingFile(name, foreign::checkRegions(*module)));
  if (llvm::all_of(module->getOps<func::FuncOp>(), [](func::FuncOp f) { return f.isExternal(); }))
    return at(inFile(name), invalid("the module has no function with a body"));
  return module;
}

ReadResult readText(StringRef bytes, StringRef name, MLIRContext *context) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return at(inFile(name), invalid("the text is UTF-16; save it as UTF-8"));
  // Only a string may hold a zero.
  if (bytes.take_front(1024).split('"').first.contains('\0'))
    return at(inFile(name),
              invalid("not a model: neither a .tflite file (no TFL3 identifier), MLIR bytecode "
                      "nor text"));
  TAC_RETURN_IF_ERROR(checkNesting(bytes, name));
  // The lexer needs a zero after the text, which a mapped file lacks.
  return parse(llvm::MemoryBuffer::getMemBufferCopy(withoutByteOrderMark(bytes), name), name,
               context);
}

ReadResult readBytecode(StringRef bytes, StringRef name, MLIRContext *context) {
  TAC_RETURN_IF_ERROR(checkBytecode(bytes, name));
  return parse(llvm::MemoryBuffer::getMemBuffer(bytes, name, /*RequiresNullTerminator=*/false),
               name, context);
}

template <bool IsGeneric>
absl::Status writeText(ModuleOp module, const WriteOptions &options, llvm::raw_ostream &stream) {
  const OwningOpRef<ModuleOp> versioned = foreign::withVhloFunctions(module);
  module = versioned ? *versioned : module;
  TAC_RETURN_IF_ERROR(checkTextSize(module));
  OpPrintingFlags flags;
  flags.enableDebugInfo(options.printLocations);
  flags.printGenericOpForm(IsGeneric);
  printModule(module, flags, stream);
  return absl::OkStatus();
}

absl::Status writeBytecode(ModuleOp module, const WriteOptions & /*options*/,
                           llvm::raw_ostream &stream) {
  const OwningOpRef<ModuleOp> versioned = foreign::withVhloFunctions(module);
  module = versioned ? *versioned : module;
  foreign::moveProperties(module);
  const ErrorCapture errors(module.getContext());
  return failed(writeBytecodeToFile(module, stream)) ? errors.status() : absl::OkStatus();
}

} // namespace

constexpr ModelFormat mlirTextFormat = {.id = v1::MODEL_FORMAT_MLIR,
                                        .name = "mlir",
                                        .extension = ".mlir",
                                        .keepsFileName = true,
                                        .read = readText,
                                        .write = writeText<false>};

constexpr ModelFormat mlirGenericFormat = {.id = v1::MODEL_FORMAT_MLIR_GENERIC,
                                           .name = "generic",
                                           .keepsFileName = true,
                                           .read = readText,
                                           .write = writeText<true>};

constexpr ModelFormat mlirBytecodeFormat = {
    .id = v1::MODEL_FORMAT_MLIR_BYTECODE,
    .name = "mlirbc",
    .extension = ".mlirbc",
    .keepsFileName = true,
    .needsIsolation = true,
    .detect = [](StringRef bytes) { return isBytecode({bytes, ""}); },
    .read = readBytecode,
    .write = writeBytecode};

} // namespace tac
