#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>

#include <optional>
#include <string>
#include <utility>

namespace tac {

/// Fills the {0}, {1}, ... of `pattern`. Users' text belongs in `args`, never in `pattern`.
template <typename... Args>
std::string text(const char *pattern, Args &&...args) {
  return llvm::formatv(pattern, std::forward<Args>(args)...).str();
}

/// The error for a bad model, profile or option.
template <typename... Args>
absl::Status invalid(const char *pattern, Args &&...args) {
  return absl::InvalidArgumentError(text(pattern, std::forward<Args>(args)...));
}

inline llvm::StringRef messageOf(const absl::Status &status) {
  return {status.message().data(), status.message().size()};
}

/// What an error means to the user, beyond its code. It decides the exit status.
enum class ErrorKind : std::uint8_t {
  /// The kind of any error that has not been given another.
  BadInput,
  Usage,
  Gate,
  /// A server could not be reached, or failed for a reason other than the request.
  Server,
  /// Disk space or descriptors ran out, so freeing some may help.
  OutOfRoom,
};

/// An OK status stays as it is.
absl::Status withKind(ErrorKind kind, absl::Status status);
ErrorKind kindOf(const absl::Status &status);

/// Where an error is: in a file, or in a field of a request. All of its text is printable.
struct Place {
  /// As in "model.mlir:3:8" or "profile.devices[0]".
  std::string text() const;

  std::string file;
  /// These count from 1.
  std::optional<int64_t> line;
  std::optional<int64_t> column;
  std::string field;
};

Place inFile(llvm::StringRef name, std::optional<int64_t> line = {},
             std::optional<int64_t> column = {});

/// Puts the place before the error's message, and keeps it as data too.
absl::Status at(const Place &place, const absl::Status &status);

/// Puts words such as "subgraph 2" before the error's message. It keeps the error's kind. Any place
/// that the error had becomes part of the reason.
absl::Status at(llvm::StringRef context, const absl::Status &status);

/// For an error whose message already starts with the place, such as one from a server.
absl::Status withPlace(const Place &place, absl::Status status);

/// The place that the error's message starts with.
std::optional<Place> placeOf(const absl::Status &status);

/// The error's message without that place.
llvm::StringRef reasonOf(const absl::Status &status);

} // namespace tac

#define TAC_RETURN_IF_ERROR(expression)                                                            \
  do {                                                                                             \
    if (absl::Status tacStatus = (expression); !tacStatus.ok())                                    \
      return tacStatus;                                                                            \
  } while (false)

#define TAC_CONCAT_TOKENS(a, b) a##b
#define TAC_CONCAT(a, b) TAC_CONCAT_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define TAC_ASSIGN_OR_RETURN(target, ...)                                                          \
  auto TAC_CONCAT(tacResult, __LINE__) = (__VA_ARGS__);                                            \
  if (!TAC_CONCAT(tacResult, __LINE__).ok())                                                       \
    return TAC_CONCAT(tacResult, __LINE__).status();                                               \
  target = *std::move(TAC_CONCAT(tacResult, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
