#include "client/tacctl/job_files.h"

#include "client/report/views.h"
#include "client/tacctl/external_files.h"
#include "client/tacctl/flag_values.h"
#include "client/tacctl/verification.h"
#include "partitioner/options.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <filesystem>
#include <set>

namespace tac::cli {
namespace {

/// Where the artifacts of a job go, and the views of its explanation.
class Destinations {
public:
  explicit Destinations(const JobFlags &flags)
      : inputs{flags.input, flags.profile,     profileFromEnvironment(), flags.constraints.file,
               flags.apply, flags.measurements},
        paths{{v1::ARTIFACT_KIND_MODEL, flags.outputs.model},
              {v1::ARTIFACT_KIND_PLAN, flags.outputs.plan},
              {v1::ARTIFACT_KIND_PROBLEM, flags.outputs.problem},
              {v1::ARTIFACT_KIND_SPLIT, flags.outputs.split},
              {v1::ARTIFACT_KIND_SIGNATURES, flags.outputs.signatures},
              {v1::ARTIFACT_KIND_COMPOSITES, flags.outputs.composites},
              {v1::ARTIFACT_KIND_EXPLANATION, flags.outputs.explanation},
              {v1::ARTIFACT_KIND_RUNTIME_METADATA, runtimeMetadataPath(flags.outputs)}},
        views{{report::writeHtml, flags.outputs.report},
              {report::writeGraphviz, flags.outputs.dot},
              {report::writeOverlay, flags.outputs.overlay}} {
    llvm::append_range(inputs, flags.constraints.filters);
    const auto isUnwanted = [](const auto &entry) { return entry.second.empty(); };
    std::erase_if(paths, isUnwanted);
    std::erase_if(views, isUnwanted);
  }

  absl::Status request(v1::Job &job) {
    const auto ask = [&](v1::ArtifactKind kind, const std::string &path) {
      if (!llvm::is_contained(job.artifacts(), kind))
        job.add_artifacts(kind);
      return claim(path);
    };
    for (const auto &[kind, path] : paths) {
      if (kind == v1::ARTIFACT_KIND_SPLIT && path == "-")
        return badUsage("--split needs a folder, not standard output");
      TAC_RETURN_IF_ERROR(ask(kind, path));
    }
    for (const auto &[view, path] : views)
      TAC_RETURN_IF_ERROR(ask(v1::ARTIFACT_KIND_EXPLANATION, path));
    return absl::OkStatus();
  }

  bool usesStandardOutput() const { return claimed.contains("-"); }

  absl::Status stage(const v1::Artifact &artifact, ContentWriter writer) {
    const auto found = paths.find(artifact.kind());
    if (found == paths.end())
      return absl::InternalError("got a file that was not asked for");
    std::string path = found->second;
    if (artifact.kind() == v1::ARTIFACT_KIND_SPLIT) {
      path = std::filesystem::path(path) / artifact.file_name();
      TAC_RETURN_IF_ERROR(claim(path));
    }
    if (artifact.kind() == v1::ARTIFACT_KIND_MODEL || artifact.kind() == v1::ARTIFACT_KIND_SPLIT)
      models[artifact.kind()].push_back(path);
    return files.add(path, writer);
  }

  /// Puts the files with a model's weights beside each model that was written.
  absl::Status stageExternalFiles(const std::string &input, v1::JobSummary &summary) {
    if (summary.external_files().empty())
      return absl::OkStatus();
    for (const std::vector<std::string> &written : llvm::make_second_range(models)) {
      if (isStream(input) || isStream(written.front())) {
        summary.add_warnings(text("the written model needs {0} in its folder, and a stream has no "
                                  "folder to copy from or to",
                                  quote(summary.external_files(0))));
        continue;
      }
      for (const std::string &name : summary.external_files())
        TAC_RETURN_IF_ERROR(at(inFile(input), stageExternalFile(input, name, written)));
    }
    return absl::OkStatus();
  }

  absl::Status stageExplanation(const JobResult &result) {
    if (const auto found = paths.find(v1::ARTIFACT_KIND_EXPLANATION); found != paths.end())
      TAC_RETURN_IF_ERROR(files.add(found->second, [&](llvm::raw_ostream &stream) {
        stream << result.explanationJson;
        return absl::OkStatus();
      }));
    if (views.empty())
      return absl::OkStatus();
    TAC_ASSIGN_OR_RETURN(const v1::Explanation explanation, result.explanation());
    for (const auto &[view, path] : views)
      TAC_RETURN_IF_ERROR(files.add(path, [&](llvm::raw_ostream &stream) {
        view(explanation, stream);
        return absl::OkStatus();
      }));
    return absl::OkStatus();
  }

  absl::Status commit() { return files.commit(); }

  /// Fails if `path` is an input, or the place of another output.
  absl::Status claim(const std::string &path) {
    TAC_RETURN_IF_ERROR(asUsage(checkNotAnInput(path, inputs)));
    TAC_ASSIGN_OR_RETURN(const std::string resolved,
                         resolveOutputPath(path == "-" ? "/dev/stdout" : path));
    if ((path == "-" && !claimed.insert(path).second) ||
        (!claimed.insert(resolved).second && resolved != "/dev/null"))
      return badUsage(text("two outputs would go to {0}", quote(path)));
    return absl::OkStatus();
  }

private:
  using View = void (*)(const v1::Explanation &, llvm::raw_ostream &);

  static bool isStream(const std::string &path) {
    std::error_code ignored;
    return path == "-" || path.starts_with("/dev/std") || std::filesystem::is_other(path, ignored);
  }

  absl::Status stageExternalFile(const std::string &input, const std::string &name,
                                 llvm::ArrayRef<std::string> written) {
    TAC_ASSIGN_OR_RETURN(const auto source, mapExternalFile(input, name));
    TAC_ASSIGN_OR_RETURN(const auto path, placeForExternalFile(*source, name, written));
    if (!path || !copies.insert(resolveOutputPath(*path).value_or(*path)).second)
      return absl::OkStatus();
    TAC_RETURN_IF_ERROR(claim(*path));
    TAC_RETURN_IF_ERROR(files.add(*path, [&](llvm::raw_ostream &stream) {
      stream << source->getBuffer();
      return absl::OkStatus();
    }));
    return source->checkUnchanged();
  }

  std::vector<std::string> inputs;
  std::map<v1::ArtifactKind, std::string> paths;
  std::vector<std::pair<View, std::string>> views;
  std::set<std::string> claimed;
  /// The paths of the whole model, and of a split's files.
  std::map<v1::ArtifactKind, std::vector<std::string>> models;
  std::set<std::string> copies;
  StagedFiles files;
};

} // namespace

std::string runtimeMetadataPath(const OutputFlags &flags) {
  if (!flags.runtimeMetadata || flags.model.empty())
    return "";
  return std::filesystem::path(flags.model).replace_extension("rtmeta");
}

absl::StatusOr<v1::Explanation> JobResult::explanation() const {
  v1::Explanation message;
  TAC_RETURN_IF_ERROR(
      parseJson(explanationJson, "the explanation", message, UnknownFields::Ignore));
  return message;
}

absl::StatusOr<JobResult> runOnFiles(const Runner &runner, const JobFlags &flags, v1::Job job) {
  job.set_model_name(modelNameFor(flags.input));
  job.set_bundle_section(printable(flags.section));
  job.set_print_locations(flags.outputs.printLocations);
  if (!flags.outputs.model.empty()) {
    const auto format = outputFormat(flags.outputs.model, flags.outputs.format);
    TAC_RETURN_IF_ERROR(asUsage(format.status()));
    job.set_format(*format);
  }
  if (!flags.outputs.layout.empty()) {
    const auto layout = layoutNamed(flags.outputs.layout);
    TAC_RETURN_IF_ERROR(asUsage(layout.status()));
    job.set_layout(*layout);
  }
  if (flags.outputs.runtimeMetadata && (flags.outputs.model.empty() || flags.outputs.model == "-"))
    return badUsage("--rtmeta needs -o with a file, to put its own beside");
  Destinations destinations(flags);
  if (flags.asJson)
    TAC_RETURN_IF_ERROR(destinations.claim("-"));
  TAC_RETURN_IF_ERROR(destinations.request(job));
  TAC_ASSIGN_OR_RETURN(const auto model, mapFile(flags.input));

  JobResult result{.usedStandardOutput = destinations.usesStandardOutput() && !flags.asJson};
  const auto receive = [&](const v1::Artifact &artifact, ContentWriter writer) {
    if (artifact.kind() != v1::ARTIFACT_KIND_EXPLANATION)
      return destinations.stage(artifact, writer);
    llvm::raw_string_ostream stream(result.explanationJson);
    return writer(stream);
  };
  std::optional<Verification> verification;
  if (flags.verify) {
    TAC_ASSIGN_OR_RETURN(verification,
                         Verification::start(flags, job, {model->getBuffer(), flags.input}));
  }
  absl::StatusOr<v1::JobSummary> summary =
      runner.run(job, {model->getBuffer(), flags.input},
                 [&](const v1::Artifact &artifact, ContentWriter writer) {
                   return verification ? verification->receive(artifact, writer, receive)
                                       : receive(artifact, writer);
                 });
  TAC_RETURN_IF_ERROR(model->checkUnchanged());
  TAC_ASSIGN_OR_RETURN(result.summary, std::move(summary));
  if (verification)
    TAC_RETURN_IF_ERROR(verification->finish());
  TAC_RETURN_IF_ERROR(destinations.stageExternalFiles(flags.input, result.summary));
  TAC_RETURN_IF_ERROR(destinations.stageExplanation(result));
  TAC_RETURN_IF_ERROR(destinations.commit());
  return result;
}

} // namespace tac::cli
