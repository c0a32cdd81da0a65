#include "formats/common/external_path.h"

#include "support/text.h"

#include <llvm/Support/Path.h>

namespace tac {

absl::Status checkExternalPath(llvm::StringRef path) {
  namespace paths = llvm::sys::path;
  if (path.empty() || printable(path) != path)
    return invalid("{0} is not the name of a file", quote(path));
  // A model may be run on any system, and Windows has both kinds of separator.
  constexpr paths::Style style = paths::Style::windows;
  if (paths::has_root_path(path, style) ||
      std::find(paths::begin(path, style), paths::end(path), "..") != paths::end(path))
    return invalid("the external data {0} is outside the model's folder", quote(path));
  return absl::OkStatus();
}

} // namespace tac
