#include "client/tacctl/flags/command_line.h"

#include "client/tacctl/exit_status.h"
#include "client/tacctl/flags/command_set.h"
#include "support/files.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace tac::cli {
namespace {

using llvm::StringRef;

constexpr const char *overview = R"(Examples:
  tacctl partition model.tflite -o out.tflite --report report.html
  tacctl explain model.tflite --op softmax
  tacctl COMMAND --help

Exit status: 1 bad model, profile or constraint; 2 bad usage; 3 the server or device failed;
4 a gate or check failed.)";

/// Keeps the left column to a flag and the form of its value.
struct Formatter : CLI::Formatter {
  std::string make_option_opts(const CLI::Option *option) const override {
    const bool hasForm = option->get_type_size() != 0 && option->nonpositional();
    return hasForm ? " " + option->get_type_name() : "";
  }

  std::string make_option_desc(const CLI::Option *option) const override {
    const std::string variable = option->get_envname();
    return option->get_description() + (variable.empty() ? "" : " [" + variable + "]");
  }
};

absl::StatusOr<std::vector<std::string>> expandFiles(const std::vector<std::string> &arguments) {
  std::vector<std::string> expanded;
  for (const std::string &argument : arguments) {
    if (!argument.starts_with('@') || !llvm::sys::fs::exists(argument.substr(1))) {
      expanded.push_back(argument);
      continue;
    }
    TAC_ASSIGN_OR_RETURN(const std::string contents, readTextFile(argument.substr(1)));
    if (StringRef(contents).contains('\0'))
      return invalid("{0} is not UTF-8 text with an argument on each line", quote(argument));
    llvm::SmallVector<StringRef> lines;
    llvm::SplitString(withoutByteOrderMark(contents), lines, "\r\n");
    for (const StringRef line : lines)
      if (!line.trim().empty())
        expanded.push_back(line.trim().str());
  }
  return expanded;
}

void setColors(StringRef choice, const Console &console) {
  const bool isDeclined = !llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  for (llvm::raw_ostream *stream : {&console.out, &console.err})
    stream->enable_colors(choice == "always" ||
                          (choice == "auto" && !isDeclined && stream->has_colors()));
}

/// Names a mistyped command or flag first, since it is often the cause of what CLI11 finds.
absl::Status usageError(const CLI::App &app, const CLI::ParseError &error) {
  const std::vector<CLI::App *> parsed = app.get_subcommands();
  const CLI::App &command = parsed.empty() ? app : *parsed.front();
  std::vector<std::string> known;
  for (const CLI::App *other : command.get_subcommands([](const CLI::App *) { return true; }))
    known.push_back(other->get_name());
  for (const CLI::Option *option : command.get_options())
    for (const std::string &name : option->get_lnames())
      known.push_back("--" + name);

  std::string message = printable(error.what());
  for (const std::string &word : command.remaining()) {
    const StringRef name = StringRef(word).split('=').first;
    const bool isFlag = name.starts_with("-") && name != "-" && name != "--";
    if (!isFlag && !parsed.empty())
      continue;
    message = text("unknown {0} {1}{2}", isFlag ? "flag" : "command", quote(name),
                   didYouMean(name, llvm::to_vector_of<StringRef>(known)));
    break;
  }
  return badUsage(text("{0}\nRun 'tacctl {1}--help' for usage.", message,
                       parsed.empty() ? "" : command.get_name() + " "));
}

/// Declaring a command's flags takes as long as a small job, so a worker keeps them for its next
/// request. That is safe only for the commands that have all their flags in `job`.
CommandSet &commandsFor(const std::string &name) {
  thread_local std::unique_ptr<CommandSet> commands;
  thread_local std::string lastName;
  if (commands && name == lastName && (name == "partition" || name == "optimize")) {
    commands->job = {};
    commands->color = "auto";
  } else {
    commands = std::make_unique<CommandSet>(name);
    lastName = name;
  }
  return *commands;
}

absl::Status run(const std::vector<std::string> &given, const Console &console) {
  TAC_ASSIGN_OR_RETURN(std::vector<std::string> arguments, expandFiles(given));
  CommandSet &commands =
      commandsFor(arguments.empty() || arguments[0].starts_with('-') ? "" : arguments[0]);
  std::ranges::reverse(arguments);
  try {
    commands.app.parse(arguments);
  } catch (const CLI::Success &request) {
    std::ostringstream help;
    commands.app.exit(request, help, help);
    console.out << help.str();
    return absl::OkStatus();
  } catch (const CLI::ParseError &error) {
    return usageError(commands.app, error);
  }
  setColors(commands.color, console);
  return commands.chosen(console);
}

} // namespace

CommandSet::CommandSet(std::string wanted)
    : app("Decides which ops of a model run on the CPU, GPU or DSP.", "tacctl"),
      wanted(std::move(wanted)) {
  app.set_version_flag("--version", TAC_VERSION);
  app.require_subcommand(1);
  app.formatter(std::make_shared<Formatter>());
  app.get_formatter()->column_width(32);
  addJobCommands(*this);
  addPlanCommands(*this);
  addDeviceCommands(*this);
  addProfileCommands(*this);
  addCompletionCommands(*this);
  app.footer(overview);
}

CLI::App &CommandSet::add(const std::string &name, const std::string &help, Declaration declare) {
  CLI::App &command = *app.add_subcommand(name, help);
  if (!wanted.empty() && name != wanted)
    return command;
  command.callback([this, action = declare(command, job)] { chosen = action; });
  command.add_option("--color", color, "auto: only on a terminal, and unless NO_COLOR is set")
      ->type_name("auto|always|never")
      ->check(CLI::IsMember({"auto", "always", "never"}).description(""));
  return command;
}

void setExamples(CLI::App &command, std::initializer_list<const char *> examples) {
  std::string footer = "Examples:";
  for (const char *example : examples)
    footer += text("\n  tacctl {0} {1}", command.get_name(), example);
  command.footer(footer);
}

int runCommandLine(const std::vector<std::string> &arguments, const Console &console) try {
  setColors("auto", console);
  if (arguments.empty()) {
    console.err << CommandSet("").app.help();
    return exitBadUsage;
  }
  const absl::Status status = run(arguments, console);
  if (!status.ok())
    printError(status, console);
  return exitStatusFor(status);
} catch (const std::exception &error) {
  printError(absl::InternalError(error.what()), console);
  return exitBadInput;
}

} // namespace tac::cli
