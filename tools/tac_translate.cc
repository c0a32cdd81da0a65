// The command line of TensorFlow Lite's TAC, on the same job as `tacctl partition`.

#include "tools/tac_translate.h"

#include "formats/registry.h"
#include "partitioner/options.h"
#include "partitioner/problem/filters.h"
#include "support/text.h"
#include "worker/local_jobs.h"

#include <llvm/Support/CommandLine.h>

#include <filesystem>

namespace tac {
namespace {

namespace cl = llvm::cl;

constexpr int exitBadInput = 1;
constexpr int exitBadUsage = 2;

struct Flags {
  cl::OptionCategory own{"Options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input>"), cl::init("-"), cl::cat(own)};
  cl::opt<std::string> output{"o", cl::desc("The output; - is standard output"),
                              cl::value_desc("file"), cl::init("-"), cl::cat(own)};
  cl::list<std::string> devices{"device-specs", cl::CommaSeparated, cl::cat(own),
                                cl::desc("Devices in order of preference: CPU, GPU, NNAPI, DSP")};
  cl::opt<bool> inputMlir{"input-mlir", cl::cat(own),
                          cl::desc("Changes nothing: the input's format is told from its content")};
  cl::opt<bool> outputMlir{"output-mlir", cl::desc("Write MLIR text, not .tflite"), cl::cat(own)};
  cl::opt<bool> inlines{"inline-subgraphs", cl::init(true), cl::cat(own),
                        cl::desc("If false, MLIR output keeps every alternative as a function")};
  cl::opt<bool> metadata{"export-runtime-metadata", cl::cat(own),
                         cl::desc("Also write the output's name with the extension .rtmeta")};
  cl::opt<std::string> profile{"profile", cl::desc("A built-in profile, or a file"),
                               cl::value_desc("name"), cl::init("classic"), cl::cat(own)};
  cl::opt<std::string> filter{"filter", cl::desc("A filter file: text proto, .json or .pb"),
                              cl::value_desc("file"), cl::cat(own)};
  cl::opt<bool> noRewrites{"no-rewrites", cl::desc("Leave every op as it is"), cl::cat(own)};

  std::string metadataPath() const {
    return std::filesystem::path(output.getValue()).replace_extension(".rtmeta");
  }
};

absl::Status checkUsage(const Flags &flags) {
  if (flags.metadata && (flags.output == "-" || flags.metadataPath() == flags.output))
    return invalid("-export-runtime-metadata needs -o, with a name that does not end in .rtmeta");
  const std::vector<std::string> inputs = {flags.input, flags.profile, flags.filter};
  if (flags.metadata)
    TAC_RETURN_IF_ERROR(checkNotAnInput(flags.metadataPath(), inputs));
  return checkNotAnInput(flags.output, inputs);
}

absl::StatusOr<v1::Job> jobFor(const Flags &flags) {
  v1::Job job;
  job.set_model_name(modelNameFor(flags.input));
  job.set_format(flags.outputMlir ? v1::MODEL_FORMAT_MLIR : deploymentFormat().id);
  job.set_layout(flags.inlines ? v1::LAYOUT_INLINE : v1::LAYOUT_ALTERNATIVES);
  job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  if (flags.metadata)
    job.add_artifacts(v1::ARTIFACT_KIND_RUNTIME_METADATA);

  v1::PartitionOptions &options = *job.mutable_options();
  TAC_RETURN_IF_ERROR(setProfile(options, flags.profile));
  options.set_no_rewrites(flags.noRewrites);
  addDevices(options, flags.devices);
  // TAC uses no accelerator that is not listed.
  if (options.devices().empty() && flags.profile.getNumOccurrences() == 0)
    options.add_devices("CPU");
  if (!flags.filter.empty()) {
    TAC_ASSIGN_OR_RETURN(const v1::TacFilters filters, readFilters(flags.filter));
    *options.mutable_constraints()->mutable_tac_filters() = filters.tac_filters();
  }
  return job;
}

absl::Status translate(const Flags &flags) {
  TAC_ASSIGN_OR_RETURN(const v1::Job job, jobFor(flags));
  TAC_ASSIGN_OR_RETURN(const auto model, mapFile(flags.input));
  StagedFiles files;
  const auto stage = [&](const v1::Artifact &artifact, ContentWriter writer) {
    return files.add(artifact.kind() == v1::ARTIFACT_KIND_MODEL ? flags.output.getValue()
                                                                : flags.metadataPath(),
                     writer);
  };
  WorkerPool workers;
  absl::StatusOr<v1::JobSummary> result =
      LocalJobs{&workers}.run(job, {model->getBuffer(), flags.input}, stage);
  TAC_RETURN_IF_ERROR(model->checkUnchanged());
  TAC_ASSIGN_OR_RETURN(const v1::JobSummary summary, std::move(result));
  for (const std::string &warning : summary.warnings())
    llvm::errs() << "tac-translate: warning: " << printable(warning) << '\n';
  return files.commit();
}

int fail(const absl::Status &status, int exitStatus) {
  llvm::errs() << "tac-translate: error: " << messageOf(status) << '\n';
  return exitStatus;
}

} // namespace

int translateMain(int argc, char **argv) {
  if (isStartedAsWorker(argc, argv))
    return serveAsWorker();
  Flags flags;
  cl::HideUnrelatedOptions(flags.own);
  cl::SetVersionPrinter([](llvm::raw_ostream &out) { out << TAC_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(argc, argv, "Places a model's ops on devices\n", &llvm::errs()))
    return exitBadUsage;
  if (const absl::Status status = checkUsage(flags); !status.ok())
    return fail(status, exitBadUsage);
  const absl::Status status = translate(flags);
  return status.ok() ? 0 : fail(status, exitBadInput);
}

} // namespace tac
