#include "client/tacctl/commands.h"

#include "client/client.h"
#include "client/tacctl/flag_values.h"
#include "client/tacctl/summary.h"
#include "hardware/profile.h"
#include "partitioner/job.h"
#include "partitioner/options.h"
#include "partitioner/placement.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <map>
#include <set>

namespace tac::cli {
namespace {

absl::Status asUsage(const absl::Status &status) {
  return status.ok() ? status : absl::Status(badUsage, status.message());
}

template <typename Message, typename Parse>
absl::Status addEach(llvm::StringRef flag, const std::vector<std::string> &values, Parse parse,
                     google::protobuf::RepeatedPtrField<Message> &list) {
  for (const std::string &value : values) {
    absl::StatusOr<Message> parsed = parse(value);
    TAC_RETURN_IF_ERROR(asUsage(at(flag, parsed.status())));
    *list.Add() = *std::move(parsed);
  }
  return absl::OkStatus();
}

absl::Status setSearch(const SearchFlags &flags, v1::PartitionOptions &options) {
  const absl::StatusOr<v1::Strategy> strategy = strategyNamed(flags.strategy);
  TAC_RETURN_IF_ERROR(asUsage(strategy.status()));
  options.set_strategy(*strategy);
  if (flags.effort)
    options.set_effort(*flags.effort);
  return asUsage(solveOptionsFor(options).status());
}

absl::Status setConstraints(const ConstraintFlags &flags, v1::Constraints &constraints) {
  if (!flags.file.empty())
    TAC_RETURN_IF_ERROR(readProtoFile(flags.file, constraints));
  TAC_RETURN_IF_ERROR(addEach("--pin", flags.pins, parseOpRule, *constraints.mutable_pin()));
  TAC_RETURN_IF_ERROR(
      addEach("--forbid", flags.forbids, parseOpRule, *constraints.mutable_forbid()));
  const auto addLimits = [&](llvm::StringRef flag, const std::vector<std::string> &values,
                             Limit limit) {
    return addEach(
        flag, values, [=](llvm::StringRef value) { return parseLimit(value, limit); },
        *constraints.mutable_limits());
  };
  TAC_RETURN_IF_ERROR(addLimits("--max-partitions", flags.maxPartitions, Limit::MaxPartitions));
  TAC_RETURN_IF_ERROR(addLimits("--min-ops", flags.minOps, Limit::MinOps));
  return addLimits("--memory", flags.memory, Limit::Memory);
}

absl::Status setOptions(const JobFlags &flags, v1::PartitionOptions &options) {
  TAC_RETURN_IF_ERROR(setSearch(flags.search, options));
  TAC_RETURN_IF_ERROR(setConstraints(flags.constraints, *options.mutable_constraints()));
  TAC_RETURN_IF_ERROR(addEach("--input-shape", flags.inputShapes, parseInputShape,
                              *options.mutable_input_shapes()));
  for (const std::string &device : flags.devices)
    if (!llvm::StringRef(device).trim().empty())
      options.add_devices(printable(device));
  if (flags.tripCount)
    options.set_trip_count(*flags.tripCount);
  return flags.profile.empty() ? absl::OkStatus() : setProfile(options, flags.profile);
}

/// Where the artifacts of a job go. None appears before all are whole.
class Destinations {
public:
  explicit Destinations(const JobFlags &flags)
      : inputs{flags.input, flags.profile, flags.constraints.file},
        paths{{v1::ARTIFACT_KIND_MODEL, flags.outputs.model},
              {v1::ARTIFACT_KIND_PLAN, flags.outputs.plan},
              {v1::ARTIFACT_KIND_PROBLEM, flags.outputs.problem},
              {v1::ARTIFACT_KIND_SPLIT, flags.outputs.split},
              {v1::ARTIFACT_KIND_SIGNATURES, flags.outputs.signatures},
              {v1::ARTIFACT_KIND_COMPOSITES, flags.outputs.composites}} {
    std::erase_if(paths, [](const auto &entry) { return entry.second.empty(); });
  }

  absl::Status request(v1::Job &job) {
    for (const auto &[kind, path] : paths) {
      if (kind == v1::ARTIFACT_KIND_SPLIT && path == "-")
        return {badUsage, "--split needs a folder, not standard output"};
      TAC_RETURN_IF_ERROR(claim(path));
      job.add_artifacts(kind);
    }
    return absl::OkStatus();
  }

  bool usesStandardOutput() const { return claimed.contains("-"); }

  absl::Status stage(const v1::Artifact &artifact, ContentWriter writer) {
    const auto found = paths.find(artifact.kind());
    if (found == paths.end())
      return absl::InternalError("got a file that was not asked for");
    if (artifact.kind() != v1::ARTIFACT_KIND_SPLIT)
      return files.add(found->second, writer);
    const std::string path = std::filesystem::path(found->second) / artifact.file_name();
    TAC_RETURN_IF_ERROR(claim(path));
    return files.add(path, writer);
  }

  absl::Status commit() { return files.commit(); }

private:
  absl::Status claim(const std::string &path) {
    for (const std::string &input : inputs)
      if (path != "-" && llvm::sys::fs::equivalent(path, input == "-" ? "/dev/stdin" : input) &&
          llvm::sys::fs::is_regular_file(path))
        return {badUsage, text("{0} is an input, and would be overwritten", quote(path))};
    std::error_code ignored;
    const std::string normal = std::filesystem::absolute(path, ignored).lexically_normal();
    if (!claimed.insert(path == "-" ? path : normal).second && normal != "/dev/null")
      return {badUsage, text("two outputs would go to {0}", quote(path))};
    return absl::OkStatus();
  }

  std::vector<std::string> inputs;
  std::map<v1::ArtifactKind, std::string> paths;
  std::set<std::string> claimed;
  StagedFiles files;
};

absl::StatusOr<v1::JobSummary> runRemotely(const std::string &server, const v1::Job &job,
                                           llvm::StringRef model, Destinations &destinations) {
  return Client(server).partition(
      job, model, [&](const v1::Artifact &artifact, const Client::ChunkSource &chunks) {
        return destinations.stage(artifact, [&](llvm::raw_ostream &stream) {
          chunks([&](std::string_view chunk) { stream << chunk; });
          return absl::OkStatus();
        });
      });
}

absl::Status run(const JobFlags &flags, v1::Job &job) {
  job.set_model_name(flags.input == "-" ? "<stdin>" : printable(flags.input));
  job.set_print_locations(flags.outputs.printLocations);
  if (!flags.outputs.model.empty()) {
    const auto format = outputFormat(flags.outputs.model, flags.outputs.format);
    TAC_RETURN_IF_ERROR(asUsage(format.status()));
    job.set_format(*format);
  }
  Destinations destinations(flags);
  TAC_RETURN_IF_ERROR(destinations.request(job));
  TAC_ASSIGN_OR_RETURN(const auto model, mapFile(flags.input));
  const auto stage = [&](const v1::Artifact &artifact, ContentWriter writer) {
    return destinations.stage(artifact, writer);
  };
  TAC_ASSIGN_OR_RETURN(const v1::JobSummary summary,
                       flags.server.empty()
                           ? runJob(job, model->getBuffer(), stage)
                           : runRemotely(flags.server, job, model->getBuffer(), destinations));
  TAC_RETURN_IF_ERROR(destinations.commit());

  llvm::raw_ostream &out = destinations.usesStandardOutput() ? llvm::errs() : llvm::outs();
  if (summary.has_plan() && !flags.quiet)
    printPlan(summary.plan(), out);
  if (summary.has_delegate_advice() && !flags.quiet)
    printAdvice(summary.delegate_advice(), out);
  out.flush();
  for (const std::string &warning : summary.warnings())
    llvm::errs() << "tacctl: warning: " << printable(warning) << '\n';
  return absl::OkStatus();
}

absl::StatusOr<std::vector<v1::Profile>> builtinProfiles(const std::string &server) {
  if (!server.empty())
    return Client(server).listProfiles();
  std::vector<v1::Profile> all;
  for (const llvm::StringRef name : builtinProfileNames()) {
    TAC_ASSIGN_OR_RETURN(const v1::Profile *profile, builtinProfile(name));
    all.push_back(*profile);
  }
  return all;
}

absl::StatusOr<v1::Profile> profileNamed(const std::string &nameOrPath, const std::string &server) {
  if (namesProfileFile(nameOrPath))
    return readProfile(nameOrPath);
  TAC_ASSIGN_OR_RETURN(const std::vector<v1::Profile> all, builtinProfiles(server));
  std::vector<std::string> names;
  for (const v1::Profile &profile : all) {
    if (sameName(profile.name(), nameOrPath))
      return profile;
    names.push_back(profile.name());
  }
  return invalid("unknown profile {0}; the built-in profiles are {1}", quote(nameOrPath),
                 llvm::join(names, ", "));
}

} // namespace

absl::Status partition(const JobFlags &flags) {
  v1::Job job;
  TAC_RETURN_IF_ERROR(setOptions(flags, *job.mutable_options()));
  return run(flags, job);
}

absl::Status convert(const JobFlags &flags) {
  v1::Job job;
  job.set_convert_only(true);
  return run(flags, job);
}

absl::Status solve(const std::string &problemPath, const SearchFlags &flags) {
  v1::PartitionOptions options;
  TAC_RETURN_IF_ERROR(setSearch(flags, options));
  TAC_ASSIGN_OR_RETURN(const std::string json, readTextFile(problemPath));
  v1::Problem problem;
  TAC_RETURN_IF_ERROR(parseJson(json, problemPath, problem));
  const absl::StatusOr<v1::Plan> plan = solveProblem(problem, options);
  TAC_RETURN_IF_ERROR(at(printable(problemPath), plan.status()));
  llvm::outs() << toJson(*plan, JsonDefaults::Print);
  return absl::OkStatus();
}

absl::Status show(const std::string &modelPath, bool asJson) {
  TAC_ASSIGN_OR_RETURN(const auto model, mapFile(modelPath));
  TAC_ASSIGN_OR_RETURN(const v1::Plan plan, readStoredPlan(model->getBuffer(), modelPath));
  if (asJson)
    llvm::outs() << toJson(plan, JsonDefaults::Print);
  else
    printPlan(plan, llvm::outs());
  return absl::OkStatus();
}

absl::Status profiles(const std::string &nameOrPath, const std::string &server) {
  if (nameOrPath.empty()) {
    TAC_ASSIGN_OR_RETURN(const std::vector<v1::Profile> all, builtinProfiles(server));
    printProfiles(all, llvm::outs());
    return absl::OkStatus();
  }
  TAC_ASSIGN_OR_RETURN(const v1::Profile profile, profileNamed(nameOrPath, server));
  llvm::outs() << profileText(profile);
  return absl::OkStatus();
}

} // namespace tac::cli
