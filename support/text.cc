#include "support/text.h"

#include "support/status.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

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
  constexpr size_t longest = 200;
  return "'" + printable(name.take_front(longest)) + (name.size() > longest ? "...'" : "'");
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

std::string counted(size_t count, llvm::StringRef noun) {
  return text("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string UniqueNames::claim(llvm::StringRef wanted) {
  std::string name = wanted.str();
  while (!lastSuffix.try_emplace(name, 0).second)
    name = text("{0}_{1}", wanted, ++lastSuffix[wanted]);
  return name;
}

} // namespace tac
