#include "client/tacctl/batch_files.h"

#include "client/tacctl/flag_values.h"
#include "client/tacctl/job_files.h"
#include "formats/registry.h"
#include "support/text.h"

#include <filesystem>
#include <set>

namespace tac::cli {
namespace {

namespace fs = std::filesystem;

/// What `--write` can ask for. Its file has the model's name and the suffix.
struct Kind {
  llvm::StringRef name;
  const char *suffix;
  std::string OutputFlags::*path;
  /// The suffix is followed by the extension of the format that is deployed.
  bool isDeployed = false;
};

constexpr std::array kinds = {Kind{"model", "", &OutputFlags::model},
                              Kind{"plan", ".plan.json", &OutputFlags::plan},
                              Kind{"problem", ".problem.json", &OutputFlags::problem},
                              Kind{"split", ".split", &OutputFlags::split},
                              Kind{"signatures", ".signatures", &OutputFlags::signatures, true},
                              Kind{"composites", ".composites", &OutputFlags::composites, true},
                              Kind{"explanation", ".explanation.json", &OutputFlags::explanation},
                              Kind{"report", ".html", &OutputFlags::report},
                              Kind{"dot", ".dot", &OutputFlags::dot},
                              Kind{"overlay", ".overlay.json", &OutputFlags::overlay}};

absl::StatusOr<std::set<const Kind *>> kindsNamed(const std::vector<std::string> &names) {
  const auto known = llvm::map_to_vector(kinds, [](const Kind &kind) { return kind.name; });
  std::set<const Kind *> found;
  for (const std::string &name : names) {
    const Kind *kind = llvm::find_if(kinds, [&](const Kind &k) { return sameName(k.name, name); });
    if (kind == kinds.end())
      return badUsage(text("--write: unknown output {0}; the outputs are {1}{2}", quote(name),
                           llvm::join(known, ", "), didYouMean(name, known)));
    found.insert(kind);
  }
  return found;
}

fs::path normal(const fs::path &path) {
  std::error_code ignored;
  return fs::absolute(path, ignored).lexically_normal();
}

/// Hidden files are left out: macOS puts one that is no model beside each file that it copies.
bool isNamedAsModel(const fs::path &path) {
  return outputFormat(path.string(), "").ok() && !path.filename().string().starts_with('.');
}

/// The models to partition, and the deepest folder that holds all that was named.
struct Inputs {
  absl::Status add(const std::string &input, const std::string &outputFolder) {
    std::error_code error;
    const bool isFolder = fs::is_directory(input, error);
    const fs::path folder =
        normal(isFolder ? fs::path(input) / "." : fs::path(input)).parent_path();
    root = root.empty() ? folder : root;
    while (*folder.lexically_relative(root).begin() == "..")
      root = root.parent_path();

    std::vector<fs::path> found;
    if (!isFolder)
      found.emplace_back(input);
    else
      TAC_RETURN_IF_ERROR(findBelow(input, outputFolder, found));
    for (const fs::path &path : found)
      if (normalPaths.insert(normal(path)).second)
        paths.push_back(path);
    return absl::OkStatus();
  }

  static absl::Status findBelow(const std::string &folder, const std::string &outputFolder,
                                std::vector<fs::path> &found) {
    std::error_code error;
    std::error_code ignored;
    for (fs::recursive_directory_iterator entry(folder, error), end; entry != end && !error;
         entry.increment(error))
      if (fs::equivalent(entry->path(), outputFolder, ignored))
        entry.disable_recursion_pending();
      else if (!entry->is_directory(ignored) && isNamedAsModel(entry->path()))
        found.push_back(entry->path());
    if (error)
      return invalid("cannot read {0}: {1}", quote(folder), error.message());
    if (found.empty())
      return invalid("{0} holds no {1} file", quote(folder), listOfExtensions());
    std::ranges::sort(found);
    return absl::OkStatus();
  }

  std::vector<std::string> paths;
  std::set<fs::path> normalPaths;
  fs::path root;
};

} // namespace

absl::StatusOr<std::vector<JobFlags>> jobsFor(const JobFlags &flags, const BatchFlags &own) {
  TAC_ASSIGN_OR_RETURN(const std::set<const Kind *> wanted, kindsNamed(own.kinds));
  const std::string format = llvm::StringRef(flags.outputs.format).lower();
  if (!format.empty())
    TAC_RETURN_IF_ERROR(asUsage(outputFormat("", format).status()));
  Inputs inputs;
  for (const std::string &input : own.inputs) {
    if (input == "-" || input.empty())
      return badUsage(text("a batch takes files and folders, not {0}", quote(input)));
    TAC_RETURN_IF_ERROR(inputs.add(input, own.folder));
  }

  std::vector<JobFlags> jobs;
  // Symbolic links can lead two paths to one file.
  const auto resolved = [](const fs::path &path) { return resolveOutputPath(path).value_or(path); };
  std::set<std::string> read;
  for (const std::string &input : inputs.paths)
    read.insert(resolved(input));
  std::set<std::string> taken;
  const auto claim = [&](const fs::path &path) -> absl::Status {
    if (read.contains(resolved(path)))
      return badUsage(text("{0} is an input, and would be overwritten", quote(path.string())));
    if (!taken.insert(resolved(path)).second)
      return badUsage(text("two outputs would go to {0}", quote(path.string())));
    return absl::OkStatus();
  };
  for (const std::string &input : inputs.paths) {
    JobFlags &job = jobs.emplace_back(flags);
    job.input = input;
    for (const Kind *kind : own.folder.empty() ? decltype(wanted)() : wanted) {
      fs::path path = own.folder / normal(input).lexically_relative(inputs.root) += kind->suffix;
      if (kind->isDeployed)
        path += deploymentFormat().extension.str();
      if (kind->path == &OutputFlags::model && !format.empty())
        path.replace_extension(format == "generic" ? "mlir" : format);
      TAC_RETURN_IF_ERROR(claim(path));
      job.outputs.*kind->path = path;
    }
    if (const fs::path path = runtimeMetadataPath(job.outputs); !path.empty())
      TAC_RETURN_IF_ERROR(claim(path));
  }
  return jobs;
}

} // namespace tac::cli
