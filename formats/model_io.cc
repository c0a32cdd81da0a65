#include "formats/model_io.h"

#include "formats/unsupported_formats.h"
#include "support/text.h"

using namespace mlir;

namespace tac {

absl::StatusOr<OwningOpRef<ModuleOp>> readModule(StringRef bytes, StringRef name,
                                                 MLIRContext *context) {
  const std::string shownName = printable(name);
  if (bytes.empty())
    return at(inFile(shownName), invalid("the file is empty"));
  const ModelFormat &format = detectFormat(bytes);
  // A file that no signature matched may be in some format that is not read.
  const auto checkSupported = [&] {
    const StringRef advice = adviceOnUnsupportedFormat(bytes);
    return advice.empty() ? absl::OkStatus() : at(inFile(shownName), invalid("{0}", advice));
  };
  if (!format.detect)
    TAC_RETURN_IF_ERROR(checkSupported());
  absl::StatusOr<OwningOpRef<ModuleOp>> module = format.read(bytes, shownName, context);
  if (!module.ok() && format.hasWeakSignature)
    TAC_RETURN_IF_ERROR(checkSupported());
  return module;
}

absl::Status writeModule(ModuleOp module, v1::ModelFormat id, bool printLocations,
                         llvm::raw_ostream &stream) {
  const ModelFormat &format = formatWithId(id);
  TAC_RETURN_IF_ERROR(format.legalize(module));
  return format.write(module, {.printLocations = printLocations}, stream);
}

} // namespace tac
