#include "partitioner/problem/pattern_set.h"

#include "partitioner/search/problem.h"

#include <llvm/ADT/StringExtras.h>
#include <re2/filtered_re2.h>

namespace tac {

PatternSet::PatternSet(llvm::ArrayRef<llvm::StringRef> patterns)
    : filter(std::make_unique<re2::FilteredRE2>(/*min_atom_len=*/1)) {
  for (const auto [index, pattern] : llvm::enumerate(patterns))
    if (int number = 0;
        filter->Add({pattern.data(), pattern.size()}, RE2::Quiet, &number) == RE2::NoError)
      indices.push_back(static_cast<int>(index));
  if (indices.empty())
    return;
  std::vector<std::string> literals;
  filter->Compile(&literals);
  for (const auto [index, literal] : llvm::enumerate(literals)) {
    int node = 0;
    for (const char next : literal) {
      const auto [child, isNew] = children.try_emplace({node, next}, literalAt.size());
      if (isNew)
        literalAt.push_back(-1);
      node = child->second;
    }
    literalAt[node] = static_cast<int>(index);
  }
}

PatternSet::~PatternSet() = default;

std::vector<int> PatternSet::literalsIn(llvm::StringRef name) const {
  std::vector<int> found;
  for (size_t start = 0; start < name.size(); ++start)
    for (int node = 0; const char next : name.drop_front(start)) {
      node = children.lookup({node, llvm::toLower(next)});
      if (node == 0)
        break;
      if (literalAt[node] >= 0)
        found.push_back(literalAt[node]);
    }
  search::dropRepeats(found);
  return found;
}

std::vector<int> PatternSet::foundIn(llvm::StringRef name) const {
  std::vector<int> candidates;
  // The filter lowers letters as Unicode does, and `literalsIn` only as ASCII does.
  if (!indices.empty() && llvm::isASCII(name))
    filter->AllPotentials(literalsIn(name), &candidates);
  else
    llvm::append_range(candidates, llvm::seq(filter->NumRegexps()));
  std::vector<int> found;
  for (const int number : candidates)
    if (RE2::PartialMatch({name.data(), name.size()}, filter->GetRE2(number)))
      found.push_back(indices[number]);
  return found;
}

} // namespace tac
