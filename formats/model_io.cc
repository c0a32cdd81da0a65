#include "formats/model_io.h"

#include "dialect/context.h"
#include "dialect/foreign/dialects.h"
#include "dialect/foreign/vhlo.h"
#include "formats/bytecode.h"
#include "formats/mlir_text.h"
#include "formats/nesting.h"
#include "formats/text_size.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/reader.h"
#include "formats/tflite/verifier.h"
#include "formats/tflite/writer.h"
#include "formats/unsupported_formats.h"
#include "support/text.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

using namespace mlir;

namespace tac {
namespace {

absl::StatusOr<std::unique_ptr<llvm::MemoryBuffer>> mlirSource(StringRef bytes, StringRef name) {
  if (isBytecode({bytes, name})) {
    TAC_RETURN_IF_ERROR(checkBytecode(bytes, name));
    return llvm::MemoryBuffer::getMemBuffer(bytes, name, /*RequiresNullTerminator=*/false);
  }
  if (const StringRef advice = adviceOnUnsupportedFormat(bytes); !advice.empty())
    return invalid("{0}: {1}", name, advice);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return invalid("{0}: the text is UTF-16; save it as UTF-8", name);
  // A string may hold a zero.
  if (bytes.take_front(1024).split('"').first.contains('\0'))
    return invalid("{0}: not a model: neither a .tflite file (no TFL3 identifier), MLIR bytecode "
                   "nor text",
                   name);
  TAC_RETURN_IF_ERROR(checkNesting(bytes, name));
  // The lexer needs a zero after the text, which a mapped file lacks.
  return llvm::MemoryBuffer::getMemBufferCopy(withoutByteOrderMark(bytes), name);
}

} // namespace

absl::StatusOr<OwningOpRef<ModuleOp>> readModule(StringRef bytes, StringRef name,
                                                 MLIRContext *context) {
  const std::string shownName = printable(name);
  if (bytes.empty())
    return invalid("{0}: the file is empty", shownName);
  if (tflite::hasTfliteIdentifier(bytes)) {
    absl::StatusOr<OwningOpRef<ModuleOp>> module = tflite::readModel(bytes, context);
    TAC_RETURN_IF_ERROR(at(shownName, module.status()));
    return module;
  }

  TAC_ASSIGN_OR_RETURN(auto source, mlirSource(bytes, shownName));
  // Shared, so that bytecode's resources can point into the source rather than copy it.
  const auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(source), {});
  const ErrorCapture errors(context);
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (module)
    TAC_RETURN_IF_ERROR(at(shownName, checkAttributeNesting(*module)));
  if (module && isBytecode({bytes, name}))
    TAC_RETURN_IF_ERROR(at(shownName, verifyAttributesAndTypes(*module)));
  if (!module || failed(verify(*module))) {
    const absl::Status status = errors.status();
    return messageOf(status).starts_with(shownName) ? status : at(shownName, status);
  }
  TAC_RETURN_IF_ERROR(foreign::raiseVhloFunctions(*module));
  TAC_RETURN_IF_ERROR(foreign::checkRegions(*module));
  if (llvm::all_of(module->getOps<func::FuncOp>(), [](func::FuncOp f) { return f.isExternal(); }))
    return invalid("{0}: the module has no function with a body", shownName);
  return module;
}

absl::Status writeModule(ModuleOp module, v1::ModelFormat format, bool printLocations,
                         llvm::raw_ostream &stream) {
  if (format == v1::MODEL_FORMAT_TFLITE) {
    TAC_RETURN_IF_ERROR(tflite::lowerForTflite(module));
    return tflite::writeModel(module, {}, stream);
  }
  const OwningOpRef<ModuleOp> versioned = foreign::withVhloFunctions(module);
  if (versioned)
    module = *versioned;
  if (format == v1::MODEL_FORMAT_MLIR_BYTECODE) {
    foreign::moveProperties(module);
    const ErrorCapture errors(module.getContext());
    return failed(writeBytecodeToFile(module, stream)) ? errors.status() : absl::OkStatus();
  }
  TAC_RETURN_IF_ERROR(checkTextSize(module));
  OpPrintingFlags flags;
  flags.enableDebugInfo(printLocations);
  flags.printGenericOpForm(format == v1::MODEL_FORMAT_MLIR_GENERIC);
  printModule(module, flags, stream);
  return absl::OkStatus();
}

} // namespace tac
