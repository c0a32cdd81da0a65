#pragma once

#include "client/tacctl/commands.h"

#include <CLI/CLI.hpp>

namespace tac::cli {

/// What a command does once its flags are parsed. It owns those that only it has.
using Action = std::function<absl::Status(const Console &)>;

/// tacctl's commands.
class CommandSet {
public:
  /// Declares a command's flags and examples.
  using Declaration = Action (*)(CLI::App &, JobFlags &);

  /// Declares the flags of only this command, since all would slow the start; or all, if it is
  /// empty.
  explicit CommandSet(std::string wanted);

  CLI::App &add(const std::string &name, const std::string &help, Declaration declare);

  CLI::App app;
  /// The flags that many commands share.
  JobFlags job;
  std::string color = "auto";
  /// Set by parsing.
  Action chosen;

private:
  std::string wanted;
};

/// Each is what follows the command's name.
void setExamples(CLI::App &command, std::initializer_list<const char *> examples);

/// partition, explain, optimize, convert, compare and batch.
void addJobCommands(CommandSet &commands);
/// diff, show and solve.
void addPlanCommands(CommandSet &commands);
/// profiles, calibrate and probe.
void addProfileCommands(CommandSet &commands);
/// run and tune.
void addDeviceCommands(CommandSet &commands);
void addCompletionCommands(CommandSet &commands);

/// A flag that may be repeated, and takes one value each time.
CLI::Option *addList(CLI::App &command, const std::string &name, std::vector<std::string> &values,
                     const std::string &form, const std::string &help);
void addThreadsFlag(CLI::App &command, std::optional<uint32_t> &threads, const std::string &help);
void addServerFlags(CLI::App &command, JobFlags &flags);
void addDevicesFlag(CLI::App &command, JobFlags &flags);
void addSearchFlags(CLI::App &command, SearchFlags &flags);
void addSimplestFlag(CLI::App &command, SearchFlags &flags);
void addVerifyFlags(CLI::App &command, JobFlags &flags);
/// Where and how models are timed.
void addTimingFlags(CLI::App &command, DeviceFlags &flags);
/// All that decides a plan, but for the profile.
void addPlanningFlags(CLI::App &command, JobFlags &flags);

template <typename Value>
void addGate(CLI::App &command, const char *name, Value &value, const char *form,
             const char *help) {
  command.add_option(name, value, help)
      ->type_name(form)
      ->group("Gates (exit status 4)")
      // An unset variable in a CI script must not turn a gate off.
      ->check([](const std::string &typed) { return typed.empty() ? "the value is empty" : ""; });
}

void addGateFlags(CLI::App &command, GateFlags &flags);

} // namespace tac::cli
