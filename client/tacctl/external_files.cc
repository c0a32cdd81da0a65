#include "client/tacctl/external_files.h"

#include "formats/common/external_path.h"
#include "support/text.h"

#include <filesystem>

namespace tac::cli {
namespace {

namespace fs = std::filesystem;

/// With every symbolic link followed.
fs::path resolved(const fs::path &path) { return resolveOutputPath(path).value_or(""); }

fs::path folderOf(const fs::path &model) { return resolved(model.parent_path() / "."); }

bool isBelow(const fs::path &path, const fs::path &folder) {
  return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool holds(const fs::path &path, llvm::function_ref<bool(llvm::StringRef)> isWanted) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored))
    return false;
  const auto file = mapFile(path);
  return file.ok() && isWanted((*file)->getBuffer());
}

} // namespace

absl::StatusOr<std::unique_ptr<MappedFile>> mapExternalFile(const std::string &modelPath,
                                                            const std::string &name) {
  TAC_RETURN_IF_ERROR(checkExternalPath(name));
  const fs::path path = fs::path(modelPath).parent_path() / name;
  // In Hugging Face's cache, the model and its data are both links into one other folder.
  const fs::path target = resolved(path);
  if (!isBelow(target, folderOf(modelPath)) &&
      target.parent_path() != resolved(modelPath).parent_path())
    return invalid("the external data {0} is a link to a file outside the model's folder",
                   quote(name));
  if (std::error_code ignored; !fs::is_regular_file(target, ignored))
    return absl::NotFoundError(text("the external data {0} is missing", quote(path.string())));
  return mapFile(target);
}

absl::StatusOr<std::optional<std::string>>
placeForExternalFile(const MappedFile &source, const std::string &name,
                     llvm::ArrayRef<std::string> writtenModels) {
  fs::path path = fs::path(writtenModels.front()).parent_path() / name;
  std::error_code ignored;
  if (fs::equivalent(path, source.getBufferIdentifier().str(), ignored) ||
      holds(path, [&](llvm::StringRef bytes) { return bytes == source.getBuffer(); }))
    return std::nullopt;
  if (!isBelow(resolved(path), folderOf(writtenModels.front())))
    return invalid("{0} is a link to a file outside the output's folder", quote(path.string()));
  // The model chose this name, so it may replace only the data of a model that is replaced too.
  const auto namesIt = [&](const std::string &model) {
    return holds(model, [&](llvm::StringRef bytes) { return bytes.contains(name); });
  };
  if (fs::exists(path, ignored) && llvm::none_of(writtenModels, namesIt))
    return invalid("its external data would replace {0}; remove that file, or write to another "
                   "folder",
                   quote(path.string()));
  return path;
}

} // namespace tac::cli
