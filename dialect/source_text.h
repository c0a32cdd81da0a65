#pragma once

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <string>

namespace tac {

/// The position of the last character of the comment or string at `start`, or else `start`.
inline size_t endOfText(llvm::StringRef source, size_t start) {
  if (source.substr(start).starts_with("//"))
    return std::min(source.find_first_of("\r\n", start), source.size());
  size_t i = start;
  if (source[i] == '"')
    for (++i; i < source.size() && source[i] != '"' && source[i] != '\n'; ++i)
      i += source[i] == '\\' ? 1 : 0;
  return i;
}

/// MLIR text with a space for each comment and zero byte. MLIR skips those between tokens, but not
/// in the body of an opaque attribute.
inline std::string withoutComments(llvm::StringRef source) {
  std::string kept;
  while (!source.empty()) {
    const llvm::StringRef token = source.take_front(endOfText(source, 0) + 1);
    kept += token.starts_with("//") || token.front() == '\0' ? " " : token;
    source = source.drop_front(token.size());
  }
  return kept;
}

} // namespace tac
