#include "client/tacctl/profile_commands.h"

#include "client/tacctl/flags/command_set.h"

namespace tac::cli {
namespace {

void addProfileFlags(CLI::App &command, ProfileFlags &flags) {
  command
      .add_option("--profile", flags.start, "The profile to start from; $TAC_PROFILE, or pixel4")
      ->type_name("NAME|FILE");
  command.add_option("-o,--output", flags.output, "The profile to write")->type_name("FILE");
  command.add_option("--name", flags.name, "Its name; that of the file by default");
  command.add_option("--description", flags.description, "Its description");
}

Action declareProfiles(CLI::App &command, JobFlags &job) {
  setExamples(command, {"pixel4"});
  command.add_option("PROFILE", job.profile, "A name or a file")->type_name("NAME|FILE");
  addServerFlags(command, job);
  return [&job](const Console &console) {
    return profiles(job.profile, job.server, job.connection, console);
  };
}

Action declareCalibrate(CLI::App &command, JobFlags & /*job*/) {
  const auto own = std::make_shared<CalibrateFlags>();
  CalibrateFlags &flags = *own;
  setExamples(command, {"times.csv -o chip.textproto",
                        "--measure a.tflite b.tflite --adb --runtime arm64-v8a -o chip.textproto"});
  command
      .add_option("FILES", flags.files,
                  "Tables of model, device and latency_ms, benchmark_model's per-op reports, "
                  "ONNX Runtime's profiles, or what tune saved")
      ->required();
  addProfileFlags(command, flags.profile);
  addList(command, "--model", flags.models, "MODEL",
          "What a report timed: once, or once for each file");
  addList(command, "--device", flags.devices, "DEVICE",
          "Where a report's accelerator delegate ran, if its rows do not show that");
  addList(command, "--input-shape", flags.inputShapes, "INPUT=AxBxC",
          "The size at which a dynamic input was timed");
  addThreadsFlag(command, flags.threads, "How many the host was timed on");
  command.add_option("--source", flags.source, "What to record as the source of the figures");
  command.add_flag("--estimate", flags.isEstimate, "Mark all fitted figures as estimates");
  command
      .add_option("--predictions", flags.predictions, "Write each measurement and its predictions")
      ->type_name("FILE.json");
  command.add_flag("--measure", flags.measures, "FILES are .tflite models, to be measured now")
      ->excludes("--model", "--device", "--input-shape");
  addTimingFlags(command, flags.device);
  return [own](const Console &console) { return calibrate(*own, console); };
}

Action declareProbe(CLI::App &command, JobFlags & /*job*/) {
  const auto own = std::make_shared<ProbeFlags>();
  ProbeFlags &flags = *own;
  setExamples(command, {"opencl:0 -o chip.textproto"});
  command.add_option("DEVICE", flags.id, "Such as opencl:0; with only -o, the first");
  addProfileFlags(command, flags.profile);
  command.add_option("--as", flags.device, "The profile's device to replace; GPU by default")
      ->type_name("DEVICE");
  return [own](const Console &console) { return probeDevice(*own, console); };
}

} // namespace

void addProfileCommands(CommandSet &commands) {
  commands.add("profiles", "List the built-in profiles, or check and print one", declareProfiles);
  commands.add("calibrate", "Fit a profile to measured latencies", declareCalibrate);
  commands.add("probe", "List this machine's OpenCL and Vulkan devices, or measure one",
               declareProbe);
}

} // namespace tac::cli
