#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace tac {

/// Valid UTF-8 without control characters, which become \xNN: safe in a terminal, log or proto.
std::string printable(llvm::StringRef raw);

/// A name in quotes for a message: printable, and without its middle if it is very long.
std::string quote(llvm::StringRef name);

/// Compares names as users type them, ignoring letter case and spaces.
bool sameName(llvm::StringRef a, llvm::StringRef b);

llvm::StringRef withoutByteOrderMark(llvm::StringRef contents);

/// Without a byte order mark, and with a line feed at each line's end.
std::string withPlainLines(llvm::StringRef contents);

/// "1 op", "2 ops".
std::string counted(size_t count, llvm::StringRef noun);

/// The end of an error about a mistyped name, such as "; did you mean 'GPU'?". Empty if none of
/// `known` is near.
std::string didYouMean(llvm::StringRef typed, llvm::ArrayRef<llvm::StringRef> known);

/// "12%", or "under 1%" for a share that is above zero and would round to it.
std::string percentage(double share);

/// "12.5 kB" below a megabyte, else as in "118.0 MB".
std::string byteSize(double bytes);

/// "8.886 ms".
std::string milliseconds(double us);

/// "12.5 us" below a millisecond, else as `milliseconds`.
std::string duration(double us);

/// Hands out names that differ from all earlier ones, in constant time each.
class UniqueNames {
public:
  /// `wanted` if it is free, else `wanted` with a number.
  std::string claim(llvm::StringRef wanted);
  bool isTaken(llvm::StringRef name) const { return lastSuffix.contains(name); }

private:
  llvm::StringMap<unsigned> lastSuffix;
};

} // namespace tac
