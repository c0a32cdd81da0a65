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

v1::Diagnostic diagnose(const absl::Status &status, const ErrorContext &context) {
  v1::Diagnostic diagnostic;
  const std::string model = context.modelName.empty() ? "model" : printable(context.modelName);
  const Place place = placeOf(status).value_or(Place());
  // An op's location may name any file, but `file` is only for the model that was sent.
  const bool isInRequest = place.file == model || !place.field.empty();
  if (isInRequest) {
    diagnostic.set_file(shortened(place.file, 400));
    diagnostic.set_line(place.line.value_or(0));
    diagnostic.set_column(place.column.value_or(0));
    diagnostic.set_field(place.field);
  }
  diagnostic.set_message(shortened(isInRequest ? reasonOf(status) : messageOf(status), 1000));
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
  v1::ErrorStatus details;
  details.set_code(code);
  details.set_message(
      context.profileIndex ? text("profiles[{0}]: {1}", *context.profileIndex, message) : message);
  details.add_details()->PackFrom(diagnose(status, context));
  return {code, details.message(), details.SerializeAsString()};
}

} // namespace tac
