#include "client/report/colors.h"
#include "client/report/plan_totals.h"
#include "client/report/views.h"
#include "support/proto_io.h"

#include <absl/strings/str_replace.h>
#include <llvm/ADT/StringExtras.h>

namespace tac::report {
namespace {

using namespace std::string_view_literals;

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the build decides the size.
constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "client/report/page.inc"
};

std::string fileNamed(std::string_view stem) {
  return std::string(std::ranges::find(files, stem, [](auto file) { return file.first; })->second);
}

} // namespace

void writeHtml(const v1::Explanation &explanation, llvm::raw_ostream &out) {
  const auto colors = llvm::map_range(explanation.devices(), [&](const std::string &device) {
    return llvm::StringRef(colorOf(explanation, device));
  });
  // Without a "<", nothing can end the script element that holds the data.
  const std::string data =
      absl::StrReplaceAll(toJson(explanation, JsonDefaults::Print), {{"<", "\\u003c"}});
  std::string verdict;
  llvm::raw_string_ostream stream(verdict);
  llvm::printHTMLEscaped(verdictOn(explanation.plan()), stream);
  out << absl::StrReplaceAll(fileNamed("page"), {{"{{style}}", fileNamed("style")},
                                                 {"{{layers}}", fileNamed("layers")},
                                                 {"{{script}}", fileNamed("script")},
                                                 {"{{verdict}}", verdict},
                                                 {"{{colors}}", llvm::join(colors, " ")},
                                                 {"{{explanation}}", data}});
}

} // namespace tac::report
