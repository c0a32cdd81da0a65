#include "client/tacctl/profile_commands.h"

#include "client/tacctl/device_commands.h"
#include "client/tacctl/flag_values.h"
#include "client/tacctl/job_options.h"
#include "cost_models/calibration/probe_fit.h"
#include "hardware/profile.h"
#include "partitioner/calibration/observations.h"
#include "support/files.h"
#include "support/text.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

namespace tac::cli {
namespace {

absl::StatusOr<v1::Profile> startOf(const ProfileFlags &flags) {
  const std::string name = flags.start.empty() ? profileFromEnvironment() : flags.start;
  return loadProfile(name.empty() ? defaultProfileName.str() : name);
}

void printErrors(const Calibration &calibration, llvm::raw_ostream &out) {
  const auto percents = [](const v1::Accuracy &accuracy) {
    return accuracy.count() == 0
               ? "too little data"
               : text("{0:P1} / {1:P1}", accuracy.median_error(), accuracy.p90_error());
  };
  constexpr const char *row = "{0,-8} {1,-26} {2,6} {3,20} {4,20}\n";
  out << "error of predictions, as median / 90th percentile\n"
      << text(row, "device", "measurements", "count", "before", "after, left out");
  for (const auto &[before, after] : calibration.errors)
    out << text(row, before.device(), before.subject(), before.count(), percents(before),
                percents(after));
}

/// Stages the profile if there is a place for it, commits, and prints the errors.
absl::Status finish(Calibration calibration, const ProfileFlags &flags, StagedFiles &files,
                    bool usesStandardOutput, const Console &console) {
  v1::Profile &profile = calibration.profile;
  const std::string startName = profile.name();
  const llvm::StringRef fileName =
      flags.output == "-" ? "calibrated" : llvm::sys::path::stem(flags.output);
  profile.set_name(printable(flags.name.empty() ? fileName : flags.name));
  profile.set_description(printable(flags.description.empty() ? "Fitted, starting from " + startName
                                                              : flags.description));
  if (!flags.output.empty())
    TAC_RETURN_IF_ERROR(files.add(flags.output, [&](llvm::raw_ostream &stream) {
      stream << profileText(profile);
      return absl::OkStatus();
    }));
  TAC_RETURN_IF_ERROR(files.commit());
  printErrors(calibration, usesStandardOutput || flags.output == "-" ? console.err : console.out);
  return absl::OkStatus();
}

/// With the features that a `v1::Correction` may split on, so that trees can be fitted to them.
llvm::json::Array describeKernels(const Calibration &calibration, const Observation &observation,
                                  const Calibration::Prediction &prediction) {
  llvm::json::Array rows;
  for (const auto [kernel, us] : llvm::zip(observation.kernels, prediction.heldOutKernelUs))
    rows.push_back(llvm::json::Object{{"device", calibration.profile.devices(kernel.device).name()},
                                      {"kernel", v1::KernelClass_Name(kernel.run.kernel)},
                                      {"precision", v1::Precision_Name(kernel.run.precision)},
                                      {"features", llvm::json::Array(kernel.run.features)},
                                      {"left_out_us", us}});
  return rows;
}

void writePredictions(const Calibration &calibration, llvm::ArrayRef<Observation> observations,
                      llvm::raw_ostream &stream) {
  llvm::json::Array rows;
  for (const auto [observation, prediction] : llvm::zip(observations, calibration.predictions))
    rows.push_back(
        llvm::json::Object{{"model", printable(observation.name)},
                           {"family", printable(observation.family)},
                           {"device", calibration.profile.devices(observation.device).name()},
                           {"subject", observation.subject},
                           {"measured_us", observation.measuredUs},
                           {"before_us", prediction.beforeUs},
                           {"left_out_us", prediction.heldOutUs},
                           {"kernels", describeKernels(calibration, observation, prediction)}});
  stream << llvm::json::Value(std::move(rows)) << '\n';
}

absl::StatusOr<std::vector<MeasurementFile>> filesOf(const CalibrateFlags &flags) {
  std::vector<MeasurementFile> files;
  for (const auto *list : {&flags.models, &flags.devices})
    if (list->size() > 1 && list->size() != flags.files.size())
      return badUsage("give --model and --device once, or once for each file");
  for (const auto [index, path] : llvm::enumerate(flags.files)) {
    const auto pick = [&](const std::vector<std::string> &list) {
      return list.empty() ? "" : list[index % list.size()];
    };
    files.push_back({path, pick(flags.models), pick(flags.devices)});
    for (const std::string &output : {flags.profile.output, flags.predictions})
      TAC_RETURN_IF_ERROR(asUsage(checkNotAnInput(output, {path, files.back().model})));
  }
  return files;
}

absl::Status measureModels(const CalibrateFlags &flags, std::vector<MeasurementFile> &files,
                           const Console &console) {
  for (MeasurementFile &file : files) {
    // The fit is for ops as the model has them.
    const JobFlags job{.input = file.model = file.path,
                       .profile = flags.profile.start,
                       .noRewrites = true,
                       .device = flags.device};
    TAC_ASSIGN_OR_RETURN(file.measured, measureModel(job, console));
  }
  return absl::OkStatus();
}

} // namespace

absl::Status calibrate(const CalibrateFlags &flags, const Console &console) {
  TAC_ASSIGN_OR_RETURN(std::vector<MeasurementFile> inputs, filesOf(flags));
  GivenShapes shapes;
  TAC_RETURN_IF_ERROR(addInputShapes(flags.inputShapes, shapes));
  TAC_ASSIGN_OR_RETURN(v1::Profile start, startOf(flags.profile));
  if (flags.threads || (flags.measures && start.devices(0).has_threads()))
    TAC_RETURN_IF_ERROR(setThreads(start, flags.threads.value_or(flags.device.threads)));
  if (flags.measures)
    TAC_RETURN_IF_ERROR(measureModels(flags, inputs, console));
  const auto checkModel = [&](llvm::StringRef bytes, const std::string &path) {
    return console.local.checkSafeToRead({bytes, path});
  };
  TAC_ASSIGN_OR_RETURN(const std::vector<Observation> observations,
                       readObservations(start, inputs, shapes, checkModel));
  const auto names = llvm::map_range(
      flags.files, [](llvm::StringRef path) { return llvm::sys::path::filename(path); });
  v1::Provenance provenance;
  provenance.set_estimate(flags.isEstimate);
  if (observations.front().isOnnxRuntime)
    provenance.set_onnx_runtime(true);
  provenance.set_source(
      printable(flags.source.empty() ? "Fitted to " + llvm::join(names, ", ") : flags.source));
  Calibration calibration = tac::calibrate(start, observations, provenance);

  StagedFiles files;
  if (!flags.predictions.empty())
    TAC_RETURN_IF_ERROR(files.add(flags.predictions, [&](llvm::raw_ostream &stream) {
      writePredictions(calibration, observations, stream);
      return absl::OkStatus();
    }));
  return finish(std::move(calibration), flags.profile, files, flags.predictions == "-", console);
}

absl::Status probeDevice(const ProbeFlags &flags, const Console &console) {
  const bool isListing = flags.id.empty() && flags.profile.output.empty();
  std::vector<probe::Device> devices;
  for (const auto &[api, list] :
       {std::pair("OpenCL", &probe::openclDevices), std::pair("Vulkan", &probe::vulkanDevices)}) {
    const absl::StatusOr<std::vector<probe::Device>> found = list();
    if (found.ok())
      llvm::append_range(devices, *found);
    else
      (isListing ? console.out : console.err)
          << api << ": " << printable(messageOf(found.status())) << '\n';
  }
  if (isListing) {
    for (const probe::Device &device : devices)
      console.out << text("{0,-10} {1}{2}\n", device.id, printable(device.name),
                          device.hasHalf ? ", fp16" : "");
    return absl::OkStatus();
  }

  const auto chosen = llvm::find_if(devices, [&](const probe::Device &d) {
    return flags.id.empty() || sameName(d.id, flags.id);
  });
  if (devices.empty())
    return absl::NotFoundError("there is no OpenCL or Vulkan device to measure");
  const auto ids =
      llvm::map_to_vector(devices, [](const auto &d) { return llvm::StringRef(d.id); });
  if (chosen == devices.end())
    return invalid("unknown device {0}; the devices are {1}{2}", quote(flags.id),
                   llvm::join(ids, ", "), didYouMean(flags.id, ids));
  TAC_ASSIGN_OR_RETURN(const v1::Profile start, startOf(flags.profile));
  TAC_ASSIGN_OR_RETURN(const int index, findDeviceIndex(start, flags.device));
  const std::string &target = start.devices(index).name();
  if (index == 0)
    return invalid("{0} is the host; name an accelerator with --as", target);

  console.err << text("measuring {0}, {1}\n", chosen->id, printable(chosen->name));
  TAC_ASSIGN_OR_RETURN(
      const probe::Report report,
      probe::measure(*chosen, [&](const std::string &line) { console.err << line << '\n'; }));
  console.err << text("note: only {0} was measured; the other devices are still those of {1}\n",
                      target, printable(start.name()));
  StagedFiles files;
  return finish(calibrateToProbe(start, index, report), flags.profile, files, false, console);
}

} // namespace tac::cli
