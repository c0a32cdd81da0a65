#include "client/tacctl/flags/command_set.h"

namespace tac::cli {
namespace {

Action declareDiff(CLI::App &command, JobFlags & /*job*/) {
  const auto own = std::make_shared<DiffFlags>();
  setExamples(command, {"old.json new.json --gate-slowdown 5%",
                        "out.tflite runtime_info.pb --gate-moved 0"});
  command
      .add_option("FIRST", own->first,
                  "A plan's JSON, a partitioned model, or a ModelRuntimeDetails")
      ->required();
  command.add_option("SECOND", own->second, "Likewise; gates judge this one")->required();
  addList(command, "--delegate", own->delegates, "NAME=DEVICE",
          "The device of a delegate in the run, where its name does not tell");
  command.add_flag("--json", own->asJson, "Print the differences as JSON");
  addGate(command, "--gate-slowdown", own->slowdown, "PERCENT",
          "The most by which SECOND may be slower, such as 5%");
  addGate(command, "--gate-moved", own->moved, "N", "The most ops on another device");
  addGateFlags(command, own->gates);
  return [own](const Console &console) { return diff(*own, console); };
}

Action declareShow(CLI::App &command, JobFlags &job) {
  const auto asJson = std::make_shared<bool>();
  setExamples(command, {"out.tflite --json"});
  command.add_option("MODEL", job.input, "- is standard input")->required();
  command.add_flag("--json", *asJson, "Print the whole plan as JSON");
  return [&job, asJson](const Console &console) { return show(job.input, *asJson, console); };
}

Action declareSolve(CLI::App &command, JobFlags &job) {
  setExamples(command, {"problem.json --effort 10"});
  command.add_option("PROBLEM", job.input, "JSON, plain or gzipped; - is standard input")
      ->required();
  addSearchFlags(command, job.search);
  addSimplestFlag(command, job.search);
  return [&job](const Console &console) { return solve(job.input, job.search, console); };
}

} // namespace

void addPlanCommands(CommandSet &commands) {
  commands.add("diff", "Compare two plans, or a plan with what a device did", declareDiff);
  commands.add("show", "Print the plan stored in a partitioned model", declareShow);
  commands.add("solve", "Run the search alone, and print the plan as JSON", declareSolve);
}

} // namespace tac::cli
