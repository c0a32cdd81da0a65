// tacctl's flags and exit statuses.

#include "client/tacctl/commands.h"
#include "client/tacctl/profile_commands.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/raw_ostream.h>

#include <csignal>

namespace tac::cli {
namespace {

constexpr int exitBadInput = 1;
constexpr int exitBadUsage = 2;
constexpr int exitServerFailed = 3;

int exitStatusFor(const absl::Status &status, bool usedServer) {
  using enum absl::StatusCode;
  switch (status.code()) {
  case kOk:
    return 0;
  case badUsage:
    return exitBadUsage;
  case kInvalidArgument:
  case kFailedPrecondition:
  case kResourceExhausted:
  case kNotFound:
  case kDataLoss:
    return exitBadInput;
  default:
    return usedServer ? exitServerFailed : exitBadInput;
  }
}

/// A flag that may be repeated, and takes one value each time.
CLI::Option *addList(CLI::App &command, const std::string &name, std::vector<std::string> &values,
                     const std::string &form, const std::string &help) {
  return command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void addServer(CLI::App &command, std::string &server) {
  command.add_option("--server", server, "Do the work on a tac-server, not in this process")
      ->type_name("HOST:PORT")
      ->envname("TAC_SERVER");
}

void addModelFlags(CLI::App &command, JobFlags &flags) {
  command.add_option("MODEL", flags.input, ".tflite, MLIR text or bytecode; - is standard input")
      ->required();
  command
      .add_option("-o,--output", flags.outputs.model,
                  ".mlir, .mlirbc or .tflite; - is standard output")
      ->type_name("OUT");
  command.add_option("--format", flags.outputs.format, "Of OUT: mlir, generic, mlirbc or tflite");
  command.add_flag("--print-locations", flags.outputs.printLocations,
                   "Keep locations in MLIR text");
  addServer(command, flags.server);
}

void addSearchFlags(CLI::App &command, SearchFlags &flags) {
  command.add_option("--strategy", flags.strategy, "best, delegate or first-fit")
      ->capture_default_str();
  command.add_option("--effort", flags.effort,
                     "Multiplies the work that the search may do; 1 by default");
}

void addOutputFlags(CLI::App &command, OutputFlags &flags) {
  const auto add = [&](const char *name, std::string &path, const char *form, const char *help) {
    command.add_option(name, path, help)->type_name(form)->group("More outputs");
  };
  add("--plan", flags.plan, "PLAN.json", "The plan");
  add("--problem", flags.problem, "PROBLEM.json", "The problem that the plan solves");
  add("--split", flags.split, "DIR", "One .tflite for each partition, and manifest.json");
  add("--signatures", flags.signatures, "OUT.tflite",
      "The same split in one file, a signature each");
  add("--composites", flags.composites, "OUT.tflite", "odml.npu_call composites, for NPU plugins");
}

void addConstraintFlags(CLI::App &command, ConstraintFlags &flags) {
  for (CLI::Option *option : {
           addList(command, "--pin", flags.pins, "OPS=DEVICE",
                   "OPS is name:PATTERN, type:TYPE or index:N[-M][@GRAPH]"),
           addList(command, "--forbid", flags.forbids, "OPS=DEVICE",
                   "Keep these ops off the device"),
           addList(command, "--max-partitions", flags.maxPartitions, "DEVICE=N", "Over all graphs")
               ->delimiter(','),
           addList(command, "--min-ops", flags.minOps, "DEVICE=N", "In each partition")
               ->delimiter(','),
           addList(command, "--memory", flags.memory, "DEVICE=SIZE",
                   "For weights, such as DSP=4MiB")
               ->delimiter(','),
           command.add_option("--constraints", flags.file, "The same, as text proto or .json")
               ->type_name("FILE"),
       })
    option->group("Constraints");
}

void addPartitionFlags(CLI::App &command, JobFlags &flags) {
  addModelFlags(command, flags);
  command.add_option("--profile", flags.profile, "The chip; pixel4 by default")
      ->type_name("NAME|FILE");
  addList(command, "--devices", flags.devices, "A,B", "The devices to use; the host always is")
      ->delimiter(',');
  addSearchFlags(command, flags.search);
  addList(command, "--input-shape", flags.inputShapes, "INPUT=AxBxC",
          "The size at which to price a dynamic input");
  command.add_option("--trip-count", flags.tripCount,
                     "How often a loop is taken to run; 10 by default");
  command.add_flag("-q,--quiet", flags.quiet, "Print no table");
  addOutputFlags(command, flags.outputs);
  addConstraintFlags(command, flags.constraints);
}

void addProfileFlags(CLI::App &command, ProfileFlags &flags) {
  command.add_option("--profile", flags.start, "The profile to start from; pixel4 by default")
      ->type_name("NAME|FILE");
  command.add_option("-o,--output", flags.output, "The profile to write")->type_name("FILE");
  command.add_option("--name", flags.name, "Its name; that of the file by default");
  command.add_option("--description", flags.description, "Its description");
}

void addCalibrateFlags(CLI::App &command, CalibrateFlags &flags) {
  command
      .add_option("FILES", flags.files,
                  "Tables of model, device and latency_ms, or benchmark_model's per-op reports")
      ->required();
  addProfileFlags(command, flags.profile);
  addList(command, "--model", flags.models, "MODEL",
          "What a report timed: once, or once for each file");
  addList(command, "--device", flags.devices, "DEVICE",
          "Where a report's delegate ran; the host by default");
  command.add_option("--source", flags.source, "What to record as the source of the figures");
  command.add_flag("--estimate", flags.isEstimate, "Mark all fitted figures as estimates");
  command
      .add_option("--predictions", flags.predictions, "Write each measurement and its predictions")
      ->type_name("FILE.json");
}

void addProbeFlags(CLI::App &command, ProbeFlags &flags) {
  command.add_option("DEVICE", flags.id, "Such as opencl:0; with only -o, the first");
  addProfileFlags(command, flags.profile);
  command.add_option("--as", flags.device, "The profile's device to replace")
      ->capture_default_str();
}

int run(int argc, char **argv) {
  CLI::App app("Decides which ops of a model run on the CPU, GPU or DSP.", "tacctl");
  app.set_version_flag("--version", TAC_VERSION);
  app.require_subcommand(1);
  absl::Status status;
  const auto addCommand = [&](const char *name, const char *help, auto action) -> CLI::App & {
    return *app.add_subcommand(name, help)->callback([&status, action] { status = action(); });
  };

  JobFlags job;
  addPartitionFlags(addCommand("partition", "Place a model's ops, and write the result",
                               [&] { return partition(job); }),
                    job);

  CLI::App &convertCommand = addCommand("convert", "Read and write a model, with no partitioning",
                                        [&] { return convert(job); });
  addModelFlags(convertCommand, job);
  convertCommand.get_option("--output")->required();

  CLI::App &solveCommand = addCommand("solve", "Run the search alone, and print the plan as JSON",
                                      [&] { return solve(job.input, job.search); });
  solveCommand.add_option("PROBLEM", job.input, "JSON, plain or gzipped; - is standard input")
      ->required();
  addSearchFlags(solveCommand, job.search);

  bool asJson = false;
  CLI::App &showCommand = addCommand("show", "Print the plan stored in a partitioned .tflite file",
                                     [&] { return show(job.input, asJson); });
  showCommand.add_option("MODEL", job.input, "- is standard input")->required();
  showCommand.add_flag("--json", asJson, "Print the whole plan as JSON");

  CLI::App &profilesCommand =
      addCommand("profiles", "List the built-in profiles, or check and print one",
                 [&] { return profiles(job.profile, job.server); });
  profilesCommand.add_option("PROFILE", job.profile, "A name or a file");
  addServer(profilesCommand, job.server);

  CalibrateFlags calibration;
  addCalibrateFlags(addCommand("calibrate", "Fit a profile to measured latencies",
                               [&] { return calibrate(calibration); }),
                    calibration);

  ProbeFlags probing;
  addProbeFlags(addCommand("probe", "List this machine's OpenCL and Vulkan devices, or measure one",
                           [&] { return probeDevice(probing); }),
                probing);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : exitBadUsage;
  }
  llvm::outs().flush();
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    status.Update(absl::DataLossError("cannot write to standard output: " + error.message()));
  }
  if (!status.ok())
    llvm::errs() << "tacctl: error: " << std::string(status.message()) << '\n';
  return exitStatusFor(status, !job.server.empty());
}

} // namespace
} // namespace tac::cli

int main(int argc, char **argv) try {
  // A limit on file size should end in an error that says so, not in a signal.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  return tac::cli::run(argc, argv);
} catch (const std::exception &error) {
  llvm::errs() << "tacctl: error: " << error.what() << '\n';
  return tac::cli::exitBadInput;
}
