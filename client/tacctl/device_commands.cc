#include "client/tacctl/device_commands.h"

#include "client/tacctl/job_options.h"
#include "client/tacctl/summary.h"
#include "client/tacctl/verification.h"
#include "device/run_report.h"
#include "device/tuner.h"
#include "partitioner/options.h"
#include "partitioner/problem/measured_costs.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>
#include <tac/v1/manifest.pb.h>

#include <filesystem>

namespace tac::cli {
namespace {

namespace fs = std::filesystem;
using Measured = v1::Measurements;

std::string spread(double median, double first, double third) {
  return text("{0,12}  ({1} to {2})", duration(median), duration(first), duration(third));
}

void printReport(const v1::RunReport &report, llvm::raw_ostream &out) {
  out << text("The plan was {0}followed, and the outputs {1} the CPU's.\n",
              report.followed_plan() ? "" : "not ",
              report.outputs_match() ? "match" : "do not match");
  if (report.runs() == 0)
    return;
  constexpr const char *row = "{0,-28} {1,-8} {2,11} {3,12} {4,12}\n";
  if (!report.partitions().empty())
    out << '\n' << text(row, "partition", "device", "ops taken", "predicted", "measured");
  for (const v1::RunReport::Partition &own : report.partitions())
    out << text(row, printable(own.function()), printable(own.device()),
                text("{0} of {1}", own.taken_ops(), own.planned_ops()),
                duration(own.predicted_us()), duration(own.measured_us()));
  out << text("\nmedian and quartiles of {0} on {1}\n", counted(report.runs(), "run"),
              report.source())
      << text("  {0,-24}{1}", "this plan",
              spread(report.median_us(), report.first_quartile_us(), report.third_quartile_us()))
      << (report.has_predicted_us() ? ", predicted " + duration(report.predicted_us()) : "")
      << '\n';
  for (const v1::RunReport::Stock &stock : report.stock()) {
    out << text("  {0,-24}", "stock " + stock.name());
    if (stock.has_median_us())
      out << spread(stock.median_us(), stock.first_quartile_us(), stock.third_quartile_us());
    out << (stock.has_median_us() && stock.has_failure() ? ", but " : "") << stock.failure()
        << '\n';
  }
}

absl::StatusOr<device::Subject> putSplit(device::Lab &lab, const std::string &path) {
  TAC_ASSIGN_OR_RETURN(const std::string json, readTextFile(path));
  v1::Manifest manifest;
  TAC_RETURN_IF_ERROR(parseJson(json, path, manifest, UnknownFields::Ignore));
  device::Subject subject{.file = "manifest.json", .followsPlan = true};
  int count = 0;
  for (v1::Manifest::Graph &graph : *manifest.mutable_graphs())
    for (v1::Manifest::Step &step : *graph.mutable_steps()) {
      if (step.file().empty() || step.file().find('/') != std::string::npos)
        return at(inFile(path), invalid("a step's file must be a name beside the manifest, not {0}",
                                        quote(step.file())));
      TAC_ASSIGN_OR_RETURN(const auto file,
                           mapFile(fs::absolute(path).parent_path() / step.file()));
      // Under a name of ours, which cannot replace one of the runner's files.
      step.set_file(text("step{0}.model", count++));
      TAC_RETURN_IF_ERROR(lab.put(step.file(), file->getBuffer(), path));
      subject.usesGpu |= sameName(step.device(), device::gpuDevice);
    }
  TAC_RETURN_IF_ERROR(lab.put(subject.file, toJson(manifest, JsonDefaults::Omit)));
  return subject;
}

absl::StatusOr<v1::RunReport> runOnDevice(const JobFlags &flags, const RunFlags &own,
                                          const Console &console) {
  const std::string &original = own.original;
  const bool isFolder = llvm::sys::fs::is_directory(flags.input);
  if (isFolder || flags.input.ends_with(".json")) {
    if (original.empty())
      return badUsage("a split model needs --original, the model to compare its outputs with");
    TAC_ASSIGN_OR_RETURN(const auto reference, mapFile(original));
    TAC_ASSIGN_OR_RETURN(device::Lab lab,
                         openLab(flags.device, {reference->getBuffer(), original}));
    TAC_ASSIGN_OR_RETURN(const device::Subject subject,
                         putSplit(lab, isFolder ? flags.input + "/manifest.json" : flags.input));
    TAC_RETURN_IF_ERROR(setReference(lab, original, subject.file));
    return reportRun(lab, subject, nullptr, originalFile, !own.onlyCheck);
  }
  TAC_ASSIGN_OR_RETURN(const auto model, mapFile(flags.input));
  ModelFile reference{model->getBuffer(), flags.input};
  TAC_ASSIGN_OR_RETURN(const v1::Plan plan, console.local.readStoredPlan(reference));
  std::unique_ptr<MappedFile> other;
  if (!original.empty()) {
    TAC_ASSIGN_OR_RETURN(other, mapFile(original));
    if (isOnnx(other->getBuffer()) != isOnnx(reference.bytes))
      return invalid("{0} and {1} are not for the same runtime", quote(flags.input),
                     quote(original));
    reference = {other->getBuffer(), original};
  }
  TAC_ASSIGN_OR_RETURN(device::Lab lab, openLab(flags.device, reference));
  const std::string file = other ? "planned.model" : originalFile;
  if (other)
    TAC_RETURN_IF_ERROR(lab.put(file, model->getBuffer(), flags.input));
  TAC_RETURN_IF_ERROR(setReference(lab, reference.path, file));
  return reportRun(lab, device::Subject::following(file, plan), &plan, originalFile,
                   !own.onlyCheck);
}

absl::StatusOr<device::Lab> openLabToTune(const DeviceFlags &flags, const ModelFile &model) {
  if (isOnnx(model.bytes))
    return invalid("{0} is an ONNX model, and only LiteRT's ops can be measured this way. Give "
                   "'tacctl calibrate' a profile that ONNX Runtime wrote, and check the plan with "
                   "'tacctl run'",
                   quote(model.path));
  TAC_ASSIGN_OR_RETURN(device::Lab lab, openLab(flags, model));
  TAC_RETURN_IF_ERROR(setReference(lab, model.path));
  return lab;
}

device::TunerHooks hooksFor(const JobFlags &flags, const ModelFile &model, const Console &console) {
  return {[&](v1::Job job, ArtifactSink sink) {
            job.set_model_name(modelNameFor(model.path));
            return console.local.run(job, model, sink);
          },
          [&, start = std::chrono::steady_clock::now()](const std::string &line) {
            const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
            if (!flags.quiet)
              console.err << text("[{0,4:F0} s] {1}\n", spent.count(), line);
          }};
}

absl::Status stageJson(StagedFiles &files, const std::string &path, const Measured &measured) {
  return files.add(path, [&](llvm::raw_ostream &stream) {
    stream << toJson(measured, JsonDefaults::Omit);
    return absl::OkStatus();
  });
}

/// What an unfinished run with the same key left, or else a fresh start.
Measured resume(const std::string &path, const std::string &key, const device::TunerHooks &hooks) {
  Measured measured;
  if (const auto json = readTextFile(path);
      json.ok() && parseJson(*json, path, measured).ok() && measured.resume_key() == key) {
    hooks.progress("resuming from " + quote(path));
    return measured;
  }
  measured.Clear();
  measured.set_resume_key(key);
  return measured;
}

void printFaults(const Measured &measured, llvm::raw_ostream &out) {
  for (const Measured::Device &device : measured.devices()) {
    if (!device.unusable().empty())
      out << text("{0} is not used: even with no op on it, the model {1}\n", device.name(),
                  device.unusable());
    std::map<std::pair<Measured::Fault, std::string>, size_t> groups;
    for (const Measured::Op &op : device.ops())
      if (op.fault() == Measured::FAULT_REFUSED || op.fault() == Measured::FAULT_SUSPECTED)
        ++groups[{op.fault(), op.type()}];
      else if (op.has_fault())
        out << text("kept off {0}: op {1} of graph {2}, {3} {4}, {5}: {6}\n", device.name(),
                    op.op(), op.graph(), printable(op.type()), quote(op.name()),
                    describeFault(op.fault()), printable(op.detail()));
    for (const auto &[group, count] : groups)
      out << text("kept off {0}: {1} of the type {2}, {3}\n", device.name(), counted(count, "op"),
                  printable(group.second),
                  group.first == Measured::FAULT_REFUSED ? "refused by the delegate"
                                                         : "suspected of a fault");
  }
}

void printRace(llvm::ArrayRef<device::Entrant> entrants, const std::string &source,
               llvm::raw_ostream &out) {
  out << text("median and quartiles of {0} on {1}\n",
              counted(entrants.front().trial.timesUs.size(), "run"), source);
  for (const device::Entrant &entrant : entrants) {
    const device::Trial &trial = entrant.trial;
    out << text("  {0,-24}", entrant.name)
        << (trial.fault
                ? text("{0}: {1}", describeFault(*trial.fault), trial.detail)
                : spread(trial.quantileUs(0.5), trial.quantileUs(0.25), trial.quantileUs(0.75)))
        << (entrant.plan ? ", predicted " + duration(entrant.plan->predicted_us()) : "")
        << (entrant.isKept ? "  <- kept\n" : "\n");
  }
}

/// Writes the model as `partition --measurements` would, and the measurements with it.
absl::Status writeTuned(const JobFlags &flags, const std::string &save, const Measured &measured,
                        v1::Job job, const device::TunerHooks &hooks, const Console &console) {
  *job.mutable_options()->mutable_measurements() = measured;
  job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  job.set_format(v1::MODEL_FORMAT_TFLITE);
  StagedFiles files;
  TAC_ASSIGN_OR_RETURN(const v1::JobSummary summary,
                       hooks.runJob(job, [&](const v1::Artifact &, ContentWriter writer) {
                         return files.add(flags.outputs.model, writer);
                       }));
  TAC_RETURN_IF_ERROR(stageJson(files, save, measured));
  printWarnings(summary, "", console);
  return files.commit();
}

} // namespace

absl::Status runModel(const JobFlags &flags, const RunFlags &own, const Console &console) {
  TAC_ASSIGN_OR_RETURN(const v1::RunReport report, runOnDevice(flags, own, console));
  if (flags.asJson)
    console.out << toJson(report, JsonDefaults::Print);
  if (console.printsText(flags.asJson))
    printReport(report, console.out);
  return report.problems().empty() ? absl::OkStatus()
                                   : gateFailed(llvm::join(report.problems(), "\n"));
}

absl::Status tune(const JobFlags &flags, const TuneFlags &own, const Console &console) {
  const std::string &output = flags.outputs.model;
  if (!output.ends_with(".tflite"))
    return badUsage(text("-o must name a .tflite file{0}",
                         output.ends_with(".onnx") ? "; ONNX models cannot be tuned" : ""));
  const std::string save = own.save.empty()
                               ? fs::path(output).replace_extension("measurements.json").string()
                               : own.save;
  const std::string checkpoint = output + ".tuning";
  if (save == "-" || fs::weakly_canonical(save) == fs::weakly_canonical(output))
    return badUsage("--save needs a file of its own");
  for (const std::string &path : {output, save, checkpoint})
    TAC_RETURN_IF_ERROR(
        asUsage(checkNotAnInput(path, {flags.input, flags.profile, flags.constraints.file})));
  v1::Job job;
  TAC_RETURN_IF_ERROR(setOptions(flags, *job.mutable_options()));
  TAC_ASSIGN_OR_RETURN(const auto mapped, mapFile(flags.input));
  const ModelFile model{mapped->getBuffer(), flags.input};
  TAC_ASSIGN_OR_RETURN(device::Lab lab, openLabToTune(flags.device, model));

  device::TunerHooks hooks = hooksFor(flags, model, console);
  hooks.checkpoint = [&](const Measured &measured) {
    StagedFiles files;
    TAC_RETURN_IF_ERROR(stageJson(files, checkpoint, measured));
    return files.commit();
  };
  const std::string key =
      text("{0:x}-{1:x}", llvm::xxh3_64bits(model.bytes),
           llvm::xxh3_64bits(text("{0}{1}{2:E}", toBytes(job), lab.description(),
                                  flags.device.tolerance.value_or(-1))));
  device::Tuner tuner(lab, originalFile, job.options(), hooks, resume(checkpoint, key, hooks),
                      own.budgetSeconds);
  const absl::Status measuring = tuner.measure();
  const auto entrants = measuring.ok() ? tuner.race() : measuring;
  if (kindOf(entrants.status()) == ErrorKind::Server)
    return at("run the same command again to resume", entrants.status());
  TAC_RETURN_IF_ERROR(entrants.status());
  TAC_RETURN_IF_ERROR(mapped->checkUnchanged());

  Measured measured = tuner.measurements();
  measured.clear_resume_key();
  measured.set_model(printable(fs::path(flags.input).filename().string()));
  TAC_RETURN_IF_ERROR(writeTuned(flags, save, measured, job, hooks, console));
  std::error_code ignored;
  fs::remove(checkpoint, ignored);
  if (!flags.quiet)
    printRace(*entrants, measured.source(), console.out);
  printFaults(measured, flags.quiet ? console.err : console.out);
  return absl::OkStatus();
}

absl::StatusOr<v1::Measurements> measureModel(const JobFlags &flags, const Console &console) {
  v1::PartitionOptions options;
  TAC_RETURN_IF_ERROR(setOptions(flags, options));
  TAC_ASSIGN_OR_RETURN(const auto mapped, mapFile(flags.input));
  const ModelFile model{mapped->getBuffer(), flags.input};
  TAC_ASSIGN_OR_RETURN(device::Lab lab, openLabToTune(flags.device, model));
  const device::TunerHooks hooks = hooksFor(flags, model, console);
  hooks.progress("measuring " + quote(flags.input));
  device::Tuner tuner(lab, originalFile, options, hooks, {}, TuneFlags().budgetSeconds);
  TAC_RETURN_IF_ERROR(tuner.measure());
  printFaults(tuner.measurements(), console.err);
  return tuner.measurements();
}

} // namespace tac::cli
