#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>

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

/// Puts the place of an error before its message.
inline absl::Status at(llvm::StringRef place, const absl::Status &status) {
  if (status.ok())
    return status;
  return {status.code(), text("{0}: {1}", place, messageOf(status))};
}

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
