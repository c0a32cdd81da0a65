#include "client/tacctl/commands.h"

#include "client/report/optimization.h"
#include "client/report/views.h"
#include "client/tacctl/gates.h"
#include "client/tacctl/job_files.h"
#include "client/tacctl/job_options.h"
#include "client/tacctl/summary.h"
#include "hardware/profile.h"
#include "partitioner/planning/bare_problem.h"
#include "support/proto_io.h"
#include "support/text.h"

namespace tac::cli {
namespace {

absl::StatusOr<JobResult> run(const JobFlags &flags, v1::Job job, const Console &console) {
  TAC_ASSIGN_OR_RETURN(const Runner runner, Runner::open(flags.server, flags.connection, console));
  return runOnFiles(runner, flags, std::move(job));
}

/// Standard output, unless a file goes there.
llvm::raw_ostream &tableStream(const JobResult &result, const Console &console) {
  return result.usedStandardOutput ? console.err : console.out;
}

absl::StatusOr<v1::Profile> profileNamed(const std::string &nameOrPath, const Runner &runner) {
  if (namesProfileFile(nameOrPath))
    return readProfile(nameOrPath);
  TAC_ASSIGN_OR_RETURN(const std::vector<v1::Profile> all, runner.builtinProfiles());
  std::vector<llvm::StringRef> names;
  for (const v1::Profile &profile : all) {
    if (sameName(profile.name(), nameOrPath))
      return profile;
    names.emplace_back(profile.name());
  }
  return unknownProfile(nameOrPath, names);
}

} // namespace

absl::Status partition(const JobFlags &flags, const Console &console) {
  v1::Job job;
  TAC_RETURN_IF_ERROR(setJob(flags, job));
  job.set_preview_optimization(!flags.quiet && !flags.asJson && !job.has_optimize());
  TAC_ASSIGN_OR_RETURN(const Gates gates, Gates::parse(flags.gates));
  TAC_ASSIGN_OR_RETURN(const JobResult result, run(flags, std::move(job), console));
  if (flags.asJson)
    console.out << toJson(result.summary, JsonDefaults::Print);
  if (console.printsText(flags.asJson) && !flags.quiet) {
    printPlan(result.summary.plan(), tableStream(result, console));
    if (result.summary.has_delegate_advice())
      printAdvice(result.summary.delegate_advice(), tableStream(result, console));
    if (result.summary.has_session_options())
      printSession(result.summary.session_options(), tableStream(result, console));
    if (result.summary.has_optimization())
      report::printChanges(result.summary.optimization(), tableStream(result, console) << '\n');
    report::printPreview(result.summary.preview(), result.summary.plan(),
                         tableStream(result, console));
  }
  printWarnings(result.summary, "", console);
  return gates.check(result.summary.plan());
}

absl::Status optimize(const JobFlags &flags, const Console &console) {
  v1::Job job;
  job.set_convert_only(true);
  TAC_RETURN_IF_ERROR(setJob(flags, job));
  TAC_ASSIGN_OR_RETURN(const JobResult result, run(flags, std::move(job), console));
  if (flags.asJson)
    console.out << toJson(result.summary, JsonDefaults::Print);
  if (console.printsText(flags.asJson) && !flags.quiet)
    report::printOptimization(result.summary.optimization(), tableStream(result, console));
  printWarnings(result.summary, "", console);
  return absl::OkStatus();
}

absl::Status convert(const JobFlags &flags, const Console &console) {
  v1::Job job;
  job.set_convert_only(true);
  TAC_ASSIGN_OR_RETURN(const JobResult result, run(flags, std::move(job), console));
  printWarnings(result.summary, "", console);
  return absl::OkStatus();
}

absl::Status explain(const JobFlags &flags, const ExplainFlags &own, const Console &console) {
  v1::Job job;
  job.add_artifacts(v1::ARTIFACT_KIND_EXPLANATION);
  TAC_RETURN_IF_ERROR(setJob(flags, job));
  TAC_RETURN_IF_ERROR(setSelection(own.ops, *job.mutable_explain()));
  const OutputFlags &files = flags.outputs;
  if (own.onlySummary && own.ops.empty() && files.explanation.empty() && files.report.empty() &&
      files.dot.empty() && files.overlay.empty())
    job.mutable_explain()->set_overview(true);
  TAC_ASSIGN_OR_RETURN(const Gates gates, Gates::parse(flags.gates));
  TAC_ASSIGN_OR_RETURN(const JobResult result, run(flags, std::move(job), console));

  llvm::raw_ostream &out = tableStream(result, console);
  if (flags.asJson)
    out << result.explanationJson;
  if (console.printsText(flags.asJson) && !flags.quiet) {
    TAC_ASSIGN_OR_RETURN(const v1::Explanation explanation, result.explanation());
    if (!own.onlySummary) {
      report::printOps(explanation, out);
      out << '\n';
    }
    printPlan(result.summary.plan(), out);
    report::printFindings(explanation, out);
  }
  printWarnings(result.summary, "", console);
  return gates.check(result.summary.plan());
}

absl::Status solve(const std::string &problemPath, const SearchFlags &flags,
                   const Console &console) {
  v1::PartitionOptions options;
  TAC_RETURN_IF_ERROR(setSearch(flags, options));
  TAC_ASSIGN_OR_RETURN(const std::string json, readTextFile(problemPath));
  v1::Problem problem;
  TAC_RETURN_IF_ERROR(parseJson(json, problemPath, problem));
  const absl::StatusOr<v1::Plan> plan = solveProblem(problem, options);
  TAC_RETURN_IF_ERROR(at(inFile(problemPath), plan.status()));
  console.out << toJson(*plan, JsonDefaults::Print);
  return absl::OkStatus();
}

absl::Status show(const std::string &modelPath, bool asJson, const Console &console) {
  TAC_ASSIGN_OR_RETURN(const auto model, mapFile(modelPath));
  absl::StatusOr<v1::Plan> stored = console.local.readStoredPlan({model->getBuffer(), modelPath});
  TAC_RETURN_IF_ERROR(model->checkUnchanged());
  TAC_ASSIGN_OR_RETURN(const v1::Plan plan, std::move(stored));
  if (asJson)
    console.out << toJson(plan, JsonDefaults::Print);
  else
    printPlan(plan, console.out);
  return absl::OkStatus();
}

absl::Status profiles(const std::string &nameOrPath, const std::string &server,
                      const ConnectionFlags &connection, const Console &console) {
  TAC_ASSIGN_OR_RETURN(const Runner runner, Runner::open(server, connection, console));
  if (nameOrPath.empty()) {
    TAC_ASSIGN_OR_RETURN(const std::vector<v1::Profile> all, runner.builtinProfiles());
    printProfiles(all, console.out);
    return absl::OkStatus();
  }
  TAC_ASSIGN_OR_RETURN(const v1::Profile profile, profileNamed(nameOrPath, runner));
  console.out << profileText(profile);
  return absl::OkStatus();
}

} // namespace tac::cli
