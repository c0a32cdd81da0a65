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

std::string escaped(llvm::StringRef words) {
  std::string html;
  llvm::raw_string_ostream stream(html);
  llvm::printHTMLEscaped(words, stream);
  return html;
}

} // namespace

void writeHtml(const v1::Explanation &explanation, llvm::raw_ostream &out) {
  const auto colors = llvm::map_range(explanation.devices(), [&](const std::string &device) {
    return llvm::StringRef(colorOf(explanation, device));
  });
  // Without a "<", nothing can end the script element that holds the data.
  const std::string data =
      absl::StrReplaceAll(toJson(explanation, JsonDefaults::Print), {{"<", "\\u003c"}});
  const std::string verdict = escaped(verdictOn(explanation.plan()));
  const std::string alternative = escaped(describeAlternative(explanation.plan()));
  out << absl::StrReplaceAll(fileNamed("page"), {{"{{style}}", fileNamed("style")},
                                                 {"{{layers}}", fileNamed("layers")},
                                                 {"{{script}}", fileNamed("script")},
                                                 {"{{verdict}}", verdict},
                                                 {"{{alternative}}", alternative},
                                                 {"{{colors}}", llvm::join(colors, " ")},
                                                 {"{{explanation}}", data}});
}

} // namespace tac::report
