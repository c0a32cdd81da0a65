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
  if (const StringRef advice = format.detect ? "" : adviceOnUnsupportedFormat(bytes);
      !advice.empty())
    return at(inFile(shownName), invalid("{0}", advice));
  return format.read(bytes, shownName, context);
}

absl::Status writeModule(ModuleOp module, v1::ModelFormat id, bool printLocations,
                         llvm::raw_ostream &stream) {
  const ModelFormat &format = formatWithId(id);
  TAC_RETURN_IF_ERROR(format.legalize(module));
  return format.write(module, {.printLocations = printLocations}, stream);
}

} // namespace tac
