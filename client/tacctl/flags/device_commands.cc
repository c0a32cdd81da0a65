#include "client/tacctl/device_commands.h"

#include "client/tacctl/flags/command_set.h"

#include <llvm/ADT/StringExtras.h>

namespace tac::cli {
namespace {

constexpr const char *deviceGroup = "Device";

/// Unlike CLI11's own range, this refuses NaN.
CLI::Validator within(double least, double most) {
  return {[=](const std::string &typed) {
            double value = 0;
            return llvm::to_float(typed, value) && value >= least && value <= most
                       ? ""
                       : text("expected a number from {0:F0} to {1:F0}", least, most);
          },
          ""};
}

Action declareRun(CLI::App &command, JobFlags &job) {
  const auto own = std::make_shared<RunFlags>();
  setExamples(command, {"out.tflite", "out.tflite --adb --runtime arm64-v8a --json",
                        "pieces --original model.tflite"});
  command
      .add_option("MODEL", job.input, "A partitioned .tflite or .onnx file, or a split's folder")
      ->required();
  command
      .add_option("--original", own->original, "The model to compare with; MODEL itself by default")
      ->type_name("MODEL");
  command.add_flag("--check", own->onlyCheck, "Check the plan and the outputs, and time nothing");
  command.add_flag("--json", job.asJson, "Print a tac.v1.RunReport");
  addTimingFlags(command, job.device);
  return [&job, own](const Console &console) { return runModel(job, *own, console); };
}

Action declareTune(CLI::App &command, JobFlags &job) {
  const auto own = std::make_shared<TuneFlags>();
  setExamples(command, {"model.tflite -o out.tflite --adb --runtime arm64-v8a --budget 300"});
  command.add_option("MODEL", job.input, "A .tflite file")->required();
  command.add_option("-o,--output", job.outputs.model, "The model with the fastest plan")
      ->type_name("OUT.tflite")
      ->required();
  command.add_option("--save", own->save, "The measurements; OUT.measurements.json by default")
      ->type_name("FILE.json");
  command.add_option("--budget", own->budgetSeconds, "When to stop searching; 600 by default")
      ->type_name("SECONDS")
      ->check(within(0, 1e6));
  command.add_option("--profile", job.profile, "The chip to start from; pixel4 by default")
      ->type_name("NAME|FILE");
  command.add_flag("-q,--quiet", job.quiet, "Print only faults, warnings and errors");
  addPlanningFlags(command, job);
  for (const char *name : {"--strategy", "--measurements"})
    command.remove_option(command.get_option(name));
  addTimingFlags(command, job.device);
  return [&job, own](const Console &console) { return tune(job, *own, console); };
}

void addRuntimeFlags(CLI::App &command, DeviceFlags &flags) {
  command
      .add_option("--runtime", flags.runtime,
                  "The folder with libLiteRt.so; that of Python's ai-edge-litert by default")
      ->type_name("DIR")
      ->envname("TAC_RUNTIME")
      ->group(deviceGroup);
  command
      .add_option_function<std::string>(
          "--adb", [&flags](const std::string &serial) { flags.adb = serial; },
          "Run on the attached device, or on this one of several")
      ->expected(0, 1)
      ->type_name("[SERIAL]")
      ->group(deviceGroup);
  command
      .add_option("--tolerance", flags.tolerance,
                  "The relative error that an output may have; 0.01 for floats by default")
      ->type_name("X")
      ->check(within(0, 100))
      ->group(deviceGroup);
}

} // namespace

void addVerifyFlags(CLI::App &command, JobFlags &flags) {
  command
      .add_flag("--verify", flags.verify,
                "Write nothing unless the new model gives the old one's outputs on the CPU")
      ->group(deviceGroup);
  addRuntimeFlags(command, flags.device);
  for (const char *name : {"--adb", "--tolerance"})
    command.get_option(name)->needs("--verify");
}

void addTimingFlags(CLI::App &command, DeviceFlags &flags) {
  addRuntimeFlags(command, flags);
  // A command that predicts has this flag already, and then the run uses the same number.
  CLI::Option *threads = command.get_option_no_throw("--threads");
  if (!threads)
    threads = command.add_option("--threads", flags.threads, "For the CPU; 1 by default")
                  ->type_name("N")
                  ->group(deviceGroup);
  threads->check(within(1, 256))->each([&flags](const std::string &typed) {
    llvm::to_integer(typed, flags.threads);
  });
  for (CLI::Option *option : {
           command.add_flag("--fp16", flags.fp16, "Let the GPU compute in 16-bit floats"),
           command.add_option("--runs", flags.runs, "The most timed runs; 30 by default")
               ->type_name("N")
               ->check(within(1, 1e5)),
           command.add_flag("--cpu-time", flags.cpuTime,
                            "Count CPU time, for a busy machine; it leaves out a GPU's work"),
       })
    option->group(deviceGroup);
}

void addDeviceCommands(CommandSet &commands) {
  commands.add("run", "Run a partitioned model, check it and time it", declareRun);
  commands.add("tune", "Measure on a device, solve again, and keep the fastest plan", declareTune);
}

} // namespace tac::cli
