#include "support/text.h"

#include "support/status.h"

#include <absl/strings/str_replace.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <cmath>

namespace tac {

std::string printable(llvm::StringRef raw) {
  std::string result;
  result.reserve(raw.size());
  for (const unsigned char *next = raw.bytes_begin(); next != raw.bytes_end();) {
    const unsigned size = llvm::getUTF8SequenceSize(next, raw.bytes_end());
    const bool isControl =
        *next < 0x20 || *next == 0x7f || (size == 2 && *next == 0xc2 && next[1] < 0xa0);
    if (size == 0 || isControl) {
      result += "\\x" + llvm::toHex(*next++);
      continue;
    }
    result.append(next, next + size);
    next += size;
  }
  return result;
}

std::string quote(llvm::StringRef name) {
  constexpr size_t head = 40;
  constexpr size_t tail = 160;
  if (name.size() <= head + tail)
    return "'" + printable(name) + "'";
  // Paths, and the names that PyTorch gives to tensors, differ at their ends.
  return "'" + printable(name.take_front(head)) + "..." + printable(name.take_back(tail)) + "'";
}

bool sameName(llvm::StringRef a, llvm::StringRef b) {
  const auto folded = [](llvm::StringRef name) {
    std::string result = name.lower();
    std::erase_if(result, llvm::isSpace);
    return result;
  };
  return folded(a) == folded(b);
}

llvm::StringRef withoutByteOrderMark(llvm::StringRef contents) {
  contents.consume_front("\xEF\xBB\xBF");
  return contents;
}

std::string withPlainLines(llvm::StringRef contents) {
  return absl::StrReplaceAll(withoutByteOrderMark(contents).str(), {{"\r\n", "\n"}, {"\r", "\n"}});
}

std::string counted(size_t count, llvm::StringRef noun) {
  return text("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string didYouMean(llvm::StringRef typed, llvm::ArrayRef<llvm::StringRef> known) {
  constexpr size_t mostSuggestions = 3;
  // Two edits swap a pair of letters, but would also turn any short name into any other.
  unsigned limit = typed.size() < 4 ? 1 : std::clamp<unsigned>(typed.size() / 4, 2, 4);
  std::vector<std::string> nearest;
  for (const llvm::StringRef name : known) {
    const unsigned distance = typed.edit_distance_insensitive(name, true, limit);
    if (distance > limit || name.empty() || name == typed)
      continue;
    if (std::exchange(limit, distance) > distance)
      nearest.clear();
    if (nearest.size() < mostSuggestions && !llvm::is_contained(nearest, quote(name)))
      nearest.push_back(quote(name));
  }
  return nearest.empty() ? "" : text("; did you mean {0}?", llvm::join(nearest, " or "));
}

std::string percentage(double share) {
  return share > 0 && share < 0.005 ? "under 1%" : text("{0:P0}", share);
}

std::string byteSize(double bytes) {
  return bytes < 1e6 ? text("{0:F1} kB", bytes / 1e3) : text("{0:F1} MB", bytes / 1e6);
}

std::string milliseconds(double us) { return text("{0:F3} ms", us / 1000); }

std::string duration(double us) {
  if (std::abs(us) >= 1000)
    return milliseconds(us);
  return text(std::abs(us) < 1 ? "{0:F2} us" : "{0:F1} us", us);
}

std::string UniqueNames::claim(llvm::StringRef wanted) {
  std::string name = wanted.str();
  while (!lastSuffix.try_emplace(name, 0).second)
    name = text("{0}_{1}", wanted, ++lastSuffix[wanted]);
  return name;
}

} // namespace tac
