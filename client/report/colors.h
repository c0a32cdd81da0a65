#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>
#include <tac/v1/explanation.pb.h>

namespace tac::report {

/// As #rrggbb, light enough for black text. The host is grey, and the others are told apart by
/// colour-blind readers too.
inline const char *colorOf(const v1::Explanation &explanation, const std::string &device) {
  constexpr std::array colors = {"#56b4e9", "#e69f00", "#3fc39c", "#dd97be", "#f0e442"};
  const size_t index = llvm::find(explanation.devices(), device) - explanation.devices().begin();
  return index == 0 ? "#b4bcc8" : colors[(index - 1) % colors.size()];
}

/// Text that is coloured if its stream has colours enabled.
struct Styled {
  std::string words;
  llvm::raw_ostream::Colors color = llvm::raw_ostream::SAVEDCOLOR;
  bool isBold = false;

  friend llvm::raw_ostream &operator<<(llvm::raw_ostream &out, const Styled &styled) {
    return (out.changeColor(styled.color, styled.isBold) << styled.words).resetColor();
  }
};

inline Styled strong(std::string words) { return {.words = std::move(words), .isBold = true}; }
inline Styled good(std::string words) { return {std::move(words), llvm::raw_ostream::GREEN}; }
inline Styled doubtful(std::string words) { return {std::move(words), llvm::raw_ostream::YELLOW}; }
inline Styled bad(std::string words) { return {std::move(words), llvm::raw_ostream::RED}; }

} // namespace tac::report
