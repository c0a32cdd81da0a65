#include "client/tacctl/flags/command_set.h"

namespace tac::cli {
namespace {

void addSectionFlag(CLI::App &command, JobFlags &flags) {
  command.add_option("--section", flags.section, "Which model of a bundle to read")
      ->type_name("NAME|N");
}

void addModel(CLI::App &command, JobFlags &flags) {
  command.add_option("MODEL", flags.input, ".tflite, .onnx, a bundle or MLIR; - is standard input")
      ->required();
  addSectionFlag(command, flags);
}

void addFormatFlags(CLI::App &command, OutputFlags &flags) {
  command.add_option("--format", flags.format, "Of the model to write, whatever its extension")
      ->type_name("mlir|generic|mlirbc|tflite|onnx");
  command.add_flag("--print-locations", flags.printLocations, "Keep locations in MLIR text");
}

CLI::Option *addModelOutput(CLI::App &command, OutputFlags &flags) {
  CLI::Option *output = command
                            .add_option("-o,--output", flags.model,
                                        ".mlir, .mlirbc, .tflite, .onnx, bundle; - is stdout")
                            ->type_name("OUT");
  addFormatFlags(command, flags);
  return output;
}

void addLayoutFlags(CLI::App &command, OutputFlags &flags) {
  command
      .add_option("--layout", flags.layout, "Of partitioned MLIR; a function for each by default")
      ->type_name("outlined|inline|alternatives");
  command.add_flag("--rtmeta", flags.runtimeMetadata, "Write TAC's .rtmeta beside the model")
      ->needs("--output");
}

void addProfileAndQuiet(CLI::App &command, JobFlags &flags) {
  command.add_option("--profile", flags.profile, "The chip; $TAC_PROFILE, or pixel4")
      ->type_name("NAME|FILE");
  command.add_flag("-q,--quiet", flags.quiet, "Print only warnings and errors");
}

void addFile(CLI::App &command, const char *name, std::string &path, const char *form,
             const char *help) {
  command.add_option(name, path, help)->type_name(form)->group("More outputs");
}

void addViewFlags(CLI::App &command, OutputFlags &flags) {
  addFile(command, "--report", flags.report, "REPORT.html", "The explanation, as one page");
  addFile(command, "--explanation", flags.explanation, "FILE.json", "The same, for programs");
  addFile(command, "--dot", flags.dot, "FILE.dot", "The partitioned graph, for Graphviz");
  addFile(command, "--overlay", flags.overlay, "FILE.json",
          "Each op's device, as Model Explorer's node data for MODEL");
}

/// `needed` is the flag that turns the optimizer on, or null.
void addOptimizerFlags(CLI::App &command, OptimizeFlags &flags, CLI::Option *needed) {
  for (CLI::Option *option : {
           addList(command, "--skip", flags.skip, "NAME,...",
                   "Simplifications, fusions or repairs to leave out")
               ->delimiter(','),
           command
               .add_option("--max-growth", flags.maxGrowth,
                           "The most that constants may grow by; 8MiB by default")
               ->type_name("SIZE"),
           command.add_flag("--rescale-sums", flags.rescaleSums,
                            "Rescale the sums that are likely to overflow fp16"),
           command
               .add_option("--max-activation", flags.maxActivation,
                           "How large activations get, for finding those sums")
               ->type_name("X"),
       }) {
    option->group("Optimizer");
    if (needed)
      option->needs(needed);
  }
}

void addCommonFlags(CLI::App &command, JobFlags &flags) {
  addPlanningFlags(command, flags);
  addSimplestFlag(command, flags.search);
  addOptimizerFlags(command, flags.optimize,
                    command
                        .add_flag("--optimize", flags.optimize.isOn,
                                  "First simplify and repair the model for the chip")
                        ->group("Optimizer"));
  addGateFlags(command, flags.gates);
  addServerFlags(command, flags);
}

/// Call this after `addCommonFlags`.
void addApplyFlag(CLI::App &command, JobFlags &flags) {
  command.add_option("--apply", flags.apply, "Use this saved or edited plan, after checking it")
      ->type_name("PLAN.json")
      ->excludes("--strategy", "--simplest-within");
}

Action declarePartition(CLI::App &command, JobFlags &job) {
  setExamples(command, {"model.tflite -o out.tflite --report report.html",
                        "model.tflite --profile pixel3 --devices GPU --split pieces",
                        "model.tflite --max-partitions GPU=1 --gate-latency 16ms",
                        "model.onnx --input-shape tokens=128 -o out.onnx"});
  OutputFlags &files = job.outputs;
  addModel(command, job);
  addModelOutput(command, files);
  addLayoutFlags(command, files);
  addProfileAndQuiet(command, job);
  command.add_flag("--json", job.asJson, "Print the summary as a tac.v1.JobSummary");
  addFile(command, "--plan", files.plan, "PLAN.json", "The plan");
  addFile(command, "--problem", files.problem, "PROBLEM.json", "The problem that the plan solves");
  addFile(command, "--split", files.split, "DIR",
          "One model for each partition, and manifest.json");
  addFile(command, "--signatures", files.signatures, "OUT.tflite",
          "The same split in one file, a signature each");
  addFile(command, "--composites", files.composites, "OUT.tflite",
          "odml.npu_call composites, for NPU plugins");
  addViewFlags(command, files);
  addCommonFlags(command, job);
  addApplyFlag(command, job);
  addVerifyFlags(command, job);
  return [&job](const Console &console) { return partition(job, console); };
}

Action declareExplain(CLI::App &command, JobFlags &job) {
  const auto own = std::make_shared<ExplainFlags>();
  setExamples(command, {"model.tflite --summary", "model.tflite --op conv --op index:0-3",
                        "model.tflite --json"});
  addModel(command, job);
  addList(command, "--op", own->ops, "PATTERN",
          "Only ops whose type or name matches; or OPS, as for --pin");
  command.add_flag("--summary", own->onlySummary, "Leave out the list of ops");
  command.add_flag("--json", job.asJson, "Print a tac.v1.Explanation")->excludes("--summary");
  addProfileAndQuiet(command, job);
  addViewFlags(command, job.outputs);
  addCommonFlags(command, job);
  addApplyFlag(command, job);
  return [&job, own](const Console &console) { return explain(job, *own, console); };
}

Action declareOptimize(CLI::App &command, JobFlags &job) {
  setExamples(command, {"model.tflite -o new.tflite",
                        "model.tflite -o new.tflite --profile galaxy_s24 --devices GPU",
                        "model.tflite -o new.tflite --input-shape 1x224x224x3"});
  addModel(command, job);
  addModelOutput(command, job.outputs);
  addProfileAndQuiet(command, job);
  command.add_flag("--json", job.asJson, "Print the summary as a tac.v1.JobSummary");
  addDevicesFlag(command, job);
  addList(command, "--input-shape", job.inputShapes, "INPUT=AxBxC",
          "Fix a dynamic input at this size");
  addOptimizerFlags(command, job.optimize, nullptr);
  addServerFlags(command, job);
  addVerifyFlags(command, job);
  return [&job](const Console &console) {
    job.optimize.isOn = true;
    return optimize(job, console);
  };
}

Action declareConvert(CLI::App &command, JobFlags &job) {
  setExamples(command, {"model.tflite -o model.mlir"});
  addModel(command, job);
  addModelOutput(command, job.outputs)->required();
  addServerFlags(command, job);
  return [&job](const Console &console) { return convert(job, console); };
}

Action declareCompare(CLI::App &command, JobFlags &job) {
  const auto own = std::make_shared<CompareFlags>();
  setExamples(command, {"model.tflite", "model.tflite --profiles pixel3,pixel4 --gate-latency 16ms",
                        "model.tflite int8.tflite --profiles galaxy_s25,pixel4"});
  command.add_option("MODELS", own->models, "A model, or several variants of one")->required();
  addSectionFlag(command, job);
  addList(command, "--profiles,--profile", own->profiles, "NAME|FILE,...",
          "The chips; the measured built-in ones by default")
      ->delimiter(',');
  command.add_flag("--json", own->asJson, "Print the table as JSON");
  addCommonFlags(command, job);
  return [&job, own](const Console &console) { return compare(job, *own, console); };
}

Action declareBatch(CLI::App &command, JobFlags &job) {
  const auto own = std::make_shared<BatchFlags>();
  setExamples(command, {"models -o out -j 8", "@models.txt -o out --write model,plan,report"});
  command.add_option("MODELS", own->inputs, "Files, folders to search, or @LIST with one a line")
      ->required();
  command
      .add_option("-o,--output", own->folder, "Where to write; without it, only print the table")
      ->type_name("DIR");
  addList(command, "--write", own->kinds, "OUTPUT,...",
          "model (the default), or outputs of partition, such as plan,split,report")
      ->delimiter(',')
      ->needs("--output");
  addFormatFlags(command, job.outputs);
  addLayoutFlags(command, job.outputs);
  command.add_option("-j,--jobs", own->jobs, "How many at once; one for each core by default")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  command.add_flag("--json", own->asJson, "Print the table as JSON");
  addProfileAndQuiet(command, job);
  addCommonFlags(command, job);
  return [&job, own](const Console &console) { return batch(job, *own, console); };
}

} // namespace

void addJobCommands(CommandSet &commands) {
  commands.add("partition", "Place a model's ops, and write the result", declarePartition);
  commands.add("explain", "Tell why each op runs where it does, and what to fix", declareExplain);
  commands.add("optimize", "Simplify and repair a model so that it fits a chip", declareOptimize);
  commands.add("convert", "Read and write a model, with no partitioning", declareConvert);
  commands.add("compare", "Print a table of a model, or its variants, on several chips",
               declareCompare);
  commands.add("batch", "Partition many models; a bad one does not stop the rest", declareBatch);
}

} // namespace tac::cli
