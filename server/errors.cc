#include "server/errors.h"

#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <tac/v1/service.pb.h>

namespace tac {
namespace {

using llvm::StringRef;

/// gRPC's trailers may total 8 KiB. They hold the message twice: percent-encoded, and as base64 in
/// the details, together with its Diagnostic.
std::string shortened(StringRef raw, size_t budget) {
  std::string message = printable(raw.take_front(budget));
  size_t size = 0;
  for (size_t cost = 0; size < message.size() && cost < budget; ++size)
    cost += llvm::isASCII(message[size]) && message[size] != '%' ? 1 : 3;
  // Do not cut in the middle of a UTF-8 character.
  while (size < message.size() && (message[size] & 0xC0) == 0x80)
    ++size;
  message.resize(size);
  return message;
}

/// Errors start with their place: "model.mlir:3:8: ", "model.tflite: " or "profile.devices[0]: ".
v1::Diagnostic locate(StringRef message, const ErrorContext &context) {
  v1::Diagnostic diagnostic;
  const std::string name = context.modelName.empty() ? "model" : printable(context.modelName);
  if (StringRef rest = message; rest.consume_front(name) && rest.starts_with(":")) {
    const auto number = [&] {
      uint32_t value = 0;
      if (StringRef after = rest; after.consume_front(":") && !after.consumeInteger(10, value))
        rest = after;
      return value;
    };
    diagnostic.set_file(name);
    diagnostic.set_line(number());
    diagnostic.set_column(number());
    message = rest.ltrim(": ");
  } else if (const auto [place, reason] = message.split(": ");
             !reason.empty() && (place == "profile" || place.starts_with("profile."))) {
    diagnostic.set_field(place.str());
    message = reason;
  }
  diagnostic.set_message(shortened(message, 1000));
  if (context.profileIndex)
    diagnostic.set_profile_index(*context.profileIndex);
  return diagnostic;
}

} // namespace

grpc::Status toGrpc(const absl::Status &status, const ErrorContext &context) {
  if (status.ok())
    return grpc::Status::OK;
  const auto code = static_cast<grpc::StatusCode>(status.code());
  const std::string message = shortened(messageOf(status), 2000);
  if (!absl::IsInvalidArgument(status) && !absl::IsFailedPrecondition(status) &&
      !absl::IsResourceExhausted(status))
    return {code, message};
  v1::Diagnostic diagnostic = locate(message, context);
  diagnostic.set_file(shortened(diagnostic.file(), 400));
  v1::ErrorStatus details;
  details.set_code(code);
  details.set_message(
      context.profileIndex ? text("profiles[{0}]: {1}", *context.profileIndex, message) : message);
  details.add_details()->PackFrom(diagnostic);
  return {code, details.message(), details.SerializeAsString()};
}

} // namespace tac
