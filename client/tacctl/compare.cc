#include "client/tacctl/job_options.h"
#include "client/tacctl/results_table.h"
#include "client/tacctl/runner.h"
#include "partitioner/options.h"
#include "support/text.h"

namespace tac::cli {

absl::Status compare(const JobFlags &flags, const CompareFlags &own, const Console &console) {
  v1::Job job;
  job.set_bundle_section(printable(flags.section));
  TAC_RETURN_IF_ERROR(setJob(flags, job));
  TAC_ASSIGN_OR_RETURN(const Gates gates, Gates::parse(flags.gates));
  TAC_ASSIGN_OR_RETURN(const Runner runner, Runner::open(flags.server, flags.connection, console));
  std::vector<std::unique_ptr<MappedFile>> models;
  for (const std::string &path : own.models) {
    TAC_ASSIGN_OR_RETURN(models.emplace_back(), mapFile(path));
  }
  std::vector<std::string> names;
  for (const llvm::StringRef name : own.profiles)
    if (!name.trim().empty())
      names.push_back(name.trim().str());
  if (names.empty()) {
    TAC_ASSIGN_OR_RETURN(const std::vector<v1::Profile> all, runner.builtinProfiles());
    for (const v1::Profile &profile : all)
      if (!profile.accuracy().empty())
        names.push_back(profile.name());
  }

  const auto runOn = [&](const std::string &path, const MappedFile &model,
                         const std::string &profile) -> absl::StatusOr<v1::JobSummary> {
    job.set_model_name(modelNameFor(path));
    TAC_RETURN_IF_ERROR(setProfile(*job.mutable_options(), profile));
    auto summary =
        runner.run(job, {model.getBuffer(), path}, [](const v1::Artifact &, ContentWriter) {
          return absl::InternalError("got a file that was not asked for");
        });
    TAC_RETURN_IF_ERROR(model.checkUnchanged());
    return summary;
  };
  // The variants of one chip are neighbours, because they are what a user chooses between.
  ResultsTable table({.subject = "profile", .variants = own.models, .asJson = own.asJson}, names,
                     gates, console);
  for (const std::string &name : names)
    for (const auto [path, model] : llvm::zip(own.models, models))
      table.add(name, runOn(path, *model, name), path);
  return table.finish();
}

} // namespace tac::cli
