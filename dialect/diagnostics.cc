#include "dialect/diagnostics.h"

#include "support/text.h"

#include <mlir/IR/Operation.h>

using namespace mlir;

namespace tac {
namespace {

constexpr StringLiteral customOpError = "custom op '";

} // namespace

std::string describe(Location location) {
  if (auto place = location->findInstanceOf<FileLineColLoc>()) {
    const std::string file = printable(place.getFilename());
    return place.getLine() == 0 ? file
                                : text("{0}:{1}:{2}", file, place.getLine(), place.getColumn());
  }
  if (auto name = location->findInstanceOf<NameLoc>())
    return quote(name.getName());
  return "";
}

std::string describe(Operation *op) {
  const std::string place = describe(op->getLoc());
  return (place.empty() ? "" : place + ": ") + quote(op->getName().getStringRef());
}

ErrorCapture::ErrorCapture(MLIRContext *context)
    : handler(context, [this](Diagnostic &diagnostic) {
        // The parser names the op in which it failed only after it has said what it expected.
        const bool namesOp = StringRef(diagnostic.str()).contains(customOpError);
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error ||
            (!firstError.empty() && (!namesOp || isInShortForm)))
          return;
        isInShortForm = namesOp;
        constexpr size_t longest = 1000;
        const std::string place = describe(diagnostic.getLocation());
        firstError += firstError.empty() ? "" : ", so at ";
        firstError +=
            (place.empty() ? "" : place + ": ") + printable(diagnostic.str().substr(0, longest));
      }) {}

absl::Status ErrorCapture::status() const {
  if (isInShortForm && !StringRef(firstError).ends_with(genericFormAdvice))
    return invalid("{0}; {1}", firstError, genericFormAdvice);
  return absl::InvalidArgumentError(firstError.empty() ? "not a valid module" : firstError);
}

} // namespace tac
