#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include <memory>
#include <vector>

namespace re2 {
class FilteredRE2;
} // namespace re2

namespace tac {

/// Matches many RE2 patterns against many names, in time that does not grow with their product. A
/// pattern is tried only on a name that has the literal text which the pattern needs.
class PatternSet {
public:
  explicit PatternSet(llvm::ArrayRef<llvm::StringRef> patterns);
  ~PatternSet();

  /// The indices of the patterns that are found somewhere in `name`. An invalid one is never found.
  std::vector<int> foundIn(llvm::StringRef name) const;

private:
  std::vector<int> literalsIn(llvm::StringRef name) const;

  std::unique_ptr<re2::FilteredRE2> filter;
  /// By the filter's number of a pattern.
  std::vector<int> indices;
  /// A trie of the literals, in lower case: from a node and a character to the next node.
  llvm::DenseMap<std::pair<int, char>, int> children;
  /// By node, the literal that ends there, or -1. Node 0 is the root.
  std::vector<int> literalAt = {-1};
};

} // namespace tac
