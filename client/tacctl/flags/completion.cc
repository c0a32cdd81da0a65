// The shells' scripts only pass words to `tacctl complete`, so they never lag behind the flags.

#include "client/tacctl/flags/command_set.h"
#include "hardware/profile.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace tac::cli {
namespace {

using llvm::StringRef;
using Words = std::set<std::string>;
using namespace std::string_view_literals;

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the build decides the size.
constexpr std::pair<std::string_view, std::string_view> scripts[] = {
#include "client/tacctl/flags/completion.inc"
};

absl::Status printScript(StringRef shell, const Console &console) {
  for (const auto &[name, script] : scripts)
    if (sameName(name, shell)) {
      console.out << script;
      return absl::OkStatus();
    }
  return badUsage(text("unknown shell {0}; the shells are bash, fish, zsh{1}", quote(shell),
                       didYouMean(shell, {"bash", "fish", "zsh"})));
}

/// By the form that the help shows, in which words in lower case stand for themselves.
Words valuesOf(const CLI::Option &option) {
  const std::string form = option.get_type_name();
  Words words;
  for (const StringRef word : llvm::split(form, '|'))
    if (!word.empty() && word == word.lower())
      words.insert(word.str());
  for (const StringRef name : builtinProfileNames()) {
    if (form.starts_with("NAME|FILE"))
      words.insert(name.str());
    if (form.starts_with("DEVICE,"))
      for (const v1::Device &device : (*builtinProfile(name))->devices())
        words.insert(device.name());
  }
  return words;
}

/// `typed` holds the arguments before the word to complete.
Words candidates(const CLI::App &app, const std::vector<std::string> &typed, StringRef word) {
  Words words;
  const CLI::App *command = typed.empty() ? &app : nullptr;
  for (const CLI::App *other :
       app.get_subcommands([](const CLI::App *a) { return !a->get_group().empty(); })) {
    if (typed.empty())
      words.insert(other->get_name());
    else if (other->get_name() == typed.front())
      command = other;
  }
  if (!command)
    return words;
  if (const CLI::Option *flag =
          typed.empty() ? nullptr : command->get_option_no_throw(typed.back());
      flag && flag->nonpositional() && flag->get_items_expected_max() > 0)
    return valuesOf(*flag);
  for (const CLI::Option *option : command->get_options()) {
    if (option->get_positional())
      words.merge(valuesOf(*option));
    for (const std::string &name : word.starts_with("-") ? option->get_lnames() : decltype(typed){})
      words.insert("--" + name);
  }
  return words;
}

absl::Status complete(std::vector<std::string> typed, const Console &console) {
  const CommandSet all("");
  const std::string word = typed.back();
  typed.pop_back();
  if (word.starts_with("--") && StringRef(word).contains('='))
    typed.push_back(word.substr(0, word.find('=')));
  // Only the last entry of a list is completed.
  const std::string start = word.substr(0, word.find_last_of(",=") + 1);
  for (const std::string &candidate : candidates(all.app, typed, word))
    if ((start + candidate).starts_with(word))
      console.out << start << candidate << '\n';
  return absl::OkStatus();
}

Action declareCompletion(CLI::App &command, JobFlags & /*job*/) {
  const auto shell = std::make_shared<std::string>();
  setExamples(command, {"bash > tacctl.bash"});
  command.add_option("SHELL", *shell, "bash, fish or zsh")->type_name("bash|fish|zsh")->required();
  return [shell](const Console &console) { return printScript(*shell, console); };
}

Action declareComplete(CLI::App &command, JobFlags & /*job*/) {
  const auto typed = std::make_shared<std::vector<std::string>>();
  setExamples(command, {"-- partition --pro"});
  command.add_option("WORDS", *typed)->required();
  return [typed](const Console &console) { return complete(*typed, console); };
}

} // namespace

void addCompletionCommands(CommandSet &commands) {
  commands.add("completion", "Print the script that completes tacctl's commands in a shell",
               declareCompletion);
  commands.add("complete", "Print what the last word could become", declareComplete).group("");
}

} // namespace tac::cli
