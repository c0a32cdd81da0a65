#include "support/status.h"

#include "support/text.h"

#include <absl/strings/cord.h>
#include <llvm/Support/JSON.h>

namespace tac {
namespace {

constexpr const char *kindPayload = "tac/error-kind";
constexpr const char *placePayload = "tac/error-place";

/// Cord's constructor from a temporary string does not link, as Clang mangles its name otherwise
/// than the GCC that built Abseil.
void setPayload(absl::Status &status, const char *type, const std::string &bytes) {
  status.SetPayload(type, absl::Cord(bytes));
}

} // namespace

absl::Status withKind(ErrorKind kind, absl::Status status) {
  setPayload(status, kindPayload, std::string(1, static_cast<char>(kind)));
  return status;
}

ErrorKind kindOf(const absl::Status &status) {
  const auto payload = status.GetPayload(kindPayload);
  return payload && payload->size() == 1 ? static_cast<ErrorKind>((*payload)[0])
                                         : ErrorKind::BadInput;
}

std::string Place::text() const {
  std::string result = file.empty() ? field : file;
  if (line)
    result += ":" + std::to_string(*line);
  if (column)
    result += ":" + std::to_string(*column);
  return result;
}

Place inFile(llvm::StringRef name, std::optional<int64_t> line, std::optional<int64_t> column) {
  return {.file = printable(name), .line = line, .column = column};
}

absl::Status withPlace(const Place &place, absl::Status status) {
  const llvm::json::Value fields = llvm::json::Object{
      {"file", place.file}, {"line", place.line}, {"column", place.column}, {"field", place.field}};
  setPayload(status, placePayload, text("{0}", fields));
  return status;
}

std::optional<Place> placeOf(const absl::Status &status) {
  const auto payload = status.GetPayload(placePayload);
  if (!payload)
    return std::nullopt;
  const std::optional<llvm::json::Value> value =
      llvm::expectedToOptional(llvm::json::parse(std::string(*payload)));
  const llvm::json::Object *fields = value ? value->getAsObject() : nullptr;
  if (!fields)
    return std::nullopt;
  return Place{.file = fields->getString("file").value_or("").str(),
               .line = fields->getInteger("line"),
               .column = fields->getInteger("column"),
               .field = fields->getString("field").value_or("").str()};
}

llvm::StringRef reasonOf(const absl::Status &status) {
  const std::optional<Place> place = placeOf(status);
  return messageOf(status).substr(place ? place->text().size() + strlen(": ") : 0);
}

absl::Status at(llvm::StringRef context, const absl::Status &status) {
  if (status.ok())
    return status;
  const absl::Status longer(status.code(), text("{0}: {1}", context, messageOf(status)));
  return status.GetPayload(kindPayload) ? withKind(kindOf(status), longer) : longer;
}

absl::Status at(const Place &place, const absl::Status &status) {
  return status.ok() ? status : withPlace(place, at(place.text(), status));
}

} // namespace tac
