#include "dialect/diagnostics.h"

#include "support/text.h"

#include <mlir/IR/Operation.h>

using namespace mlir;

namespace tac {
namespace {

constexpr StringLiteral customOpError = "custom op '";

Place placeOf(FileLineColLoc location) {
  return location.getLine() == 0
             ? inFile(location.getFilename())
             : inFile(location.getFilename(), location.getLine(), location.getColumn());
}

} // namespace

std::string describe(Location location) {
  if (auto inText = location->findInstanceOf<FileLineColLoc>())
    return placeOf(inText).text();
  if (auto name = location->findInstanceOf<NameLoc>())
    return quote(name.getName());
  return "";
}

absl::Status at(Location location, const absl::Status &status) {
  const std::string description = describe(location);
  if (description.empty())
    return status;
  auto inText = location->findInstanceOf<FileLineColLoc>();
  return inText ? at(placeOf(inText), status) : at(description, status);
}

absl::Status at(Operation *op, const absl::Status &status) {
  return status.ok() ? status : at(op->getLoc(), at(quote(op->getName().getStringRef()), status));
}

ErrorCapture::ErrorCapture(MLIRContext *context)
    : handler(context, [this](Diagnostic &diagnostic) {
        // The parser names the op in which it failed only after it has said what it expected.
        const bool namesOp = StringRef(diagnostic.str()).contains(customOpError);
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error ||
            (firstLocation && (!namesOp || isInShortForm)))
          return;
        isInShortForm = namesOp;
        constexpr size_t longest = 1000;
        const std::string message = printable(diagnostic.str().substr(0, longest));
        if (firstLocation) {
          const std::string place = describe(diagnostic.getLocation());
          firstError += ", so at " + (place.empty() ? "" : place + ": ") + message;
        } else {
          firstLocation = diagnostic.getLocation();
          firstError = message;
        }
      }) {}

absl::Status ErrorCapture::status() const {
  if (!firstLocation)
    return invalid("not a valid module");
  const bool needsAdvice = isInShortForm && !StringRef(firstError).ends_with(genericFormAdvice);
  return at(*firstLocation, needsAdvice ? invalid("{0}; {1}", firstError, genericFormAdvice)
                                        : absl::InvalidArgumentError(firstError));
}

} // namespace tac
