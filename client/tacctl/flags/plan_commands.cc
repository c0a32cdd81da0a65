#include "client/tacctl/flags/command_set.h"

namespace tac::cli {
namespace {

void addDiff(CommandSet &commands) {
  const auto own = std::make_shared<DiffFlags>();
  CLI::App &command = commands.add(
      "diff", "Compare two plans, or a plan with what a device did",
      {"old.json new.json --gate-slowdown 5%", "out.tflite runtime_info.pb --gate-moved 0"},
      [own](const Console &console) { return diff(*own, console); });
  command
      .add_option("FIRST", own->first,
                  "A plan's JSON, a partitioned .tflite file, or a ModelRuntimeDetails")
      ->type_name("")
      ->required();
  command.add_option("SECOND", own->second, "Likewise; gates judge this one")
      ->type_name("")
      ->required();
  addList(command, "--delegate", own->delegates, "NAME=DEVICE",
          "The device of a delegate in the run, where its name does not tell");
  command.add_flag("--json", own->asJson, "Print the differences as JSON");
  addGate(command, "--gate-slowdown", own->slowdown, "PERCENT",
          "The most by which SECOND may be slower, such as 5%");
  addGate(command, "--gate-moved", own->moved, "N", "The most ops on another device");
  addGateFlags(command, own->gates);
}

void addShow(CommandSet &commands) {
  JobFlags &job = commands.job;
  const auto asJson = std::make_shared<bool>();
  CLI::App &command = commands.add(
      "show", "Print the plan stored in a partitioned .tflite file", {"out.tflite --json"},
      [&job, asJson](const Console &console) { return show(job.input, *asJson, console); });
  command.add_option("MODEL", job.input, "- is standard input")->type_name("")->required();
  command.add_flag("--json", *asJson, "Print the whole plan as JSON");
}

void addSolve(CommandSet &commands) {
  JobFlags &job = commands.job;
  CLI::App &command = commands.add(
      "solve", "Run the search alone, and print the plan as JSON", {"problem.json --effort 10"},
      [&](const Console &console) { return solve(job.input, job.search, console); });
  command.add_option("PROBLEM", job.input, "JSON, plain or gzipped; - is standard input")
      ->type_name("")
      ->required();
  addSearchFlags(command, job.search);
}

} // namespace

void addPlanCommands(CommandSet &commands) {
  addDiff(commands);
  addShow(commands);
  addSolve(commands);
}

} // namespace tac::cli
