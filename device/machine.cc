#include "device/machine.h"

#include "support/files.h"
#include "support/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <cstring>
#include <filesystem>

namespace tac::device {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr unsigned reconnectSeconds = 10;
constexpr unsigned adbSeconds = trialSeconds + 60;
constexpr const char *runnerName = "tac-runner";

bool has(const fs::path &folder, const char *file) {
  return llvm::sys::fs::exists((folder / file).string());
}

/// The Python whose packages hold the runtimes.
std::string pythonProgram() {
  const char *chosen = std::getenv("TAC_PYTHON");
  return chosen && *chosen ? chosen : "python3";
}

/// adb joins a command's words and hands them to the device's shell.
std::string forShell(StringRef word) {
  std::string quoted = "'";
  for (const char c : word)
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

StringRef lastLine(StringRef output) {
  output = output.trim();
  return output.substr(output.rfind('\n') + 1);
}

absl::StatusOr<std::string> contentsOf(const std::string &path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return invalid("cannot read {0}: {1}", quote(path), file.getError().message());
  return (*file)->getBuffer().str();
}

} // namespace

absl::StatusOr<std::unique_ptr<Machine>> Machine::withFolder() {
  std::unique_ptr<Machine> machine(new Machine);
  llvm::SmallString<128> folder;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("tac", folder))
    return invalid("cannot make a temporary folder: {0}", error.message());
  machine->folder = fs::absolute(folder.str().str());
  return machine;
}

absl::StatusOr<std::unique_ptr<Machine>> Machine::open(std::string runtime,
                                                       std::optional<std::string> adb) {
  TAC_ASSIGN_OR_RETURN(std::unique_ptr<Machine> machine, withFolder());
  machine->runtimeFolder = std::move(runtime);
  machine->adb = std::move(adb);
  TAC_RETURN_IF_ERROR(machine->findRuntime());
  if (machine->adb)
    TAC_RETURN_IF_ERROR(machine->connect());
  return machine;
}

absl::StatusOr<std::unique_ptr<Machine>> Machine::openForOnnx() {
  using namespace std::string_view_literals;
  constexpr auto embedded = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <device/onnx_runner.inc>
  });
  constexpr const char *locate =
      "import sys, importlib.util as u; del sys.path[0]; "
      "sys.exit(not (u.find_spec('onnxruntime') and u.find_spec('onnx')))";
  TAC_ASSIGN_OR_RETURN(std::unique_ptr<Machine> machine, withFolder());
  machine->python = pythonProgram();
  if (const auto found = machine->execute(machine->python, {"-c", locate}, adbSeconds);
      !found.ok() || found->status != 0)
    return invalid("{0}. Run 'pip install onnxruntime==1.32.0 onnx', or set TAC_PYTHON to a Python "
                   "that has both",
                   found.ok() ? "ONNX Runtime was not found by " + quote(machine->python)
                              : messageOf(found.status()).str());
  machine->runner = machine->folder + "/onnx_runner.py";
  TAC_RETURN_IF_ERROR(machine->put("onnx_runner.py", embedded[0].second));
  return machine;
}

Machine::~Machine() {
  if (!remote.empty())
    tryAdb({"shell", "rm -rf " + forShell(remote)}, reconnectSeconds).IgnoreError();
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

std::string Machine::name() const {
  if (!adb)
    return "this machine";
  return adb->empty() ? "the adb device" : "the adb device " + printable(*adb);
}

absl::Status Machine::findRuntime() {
  // Without the first entry of the path, which would find a package in the current folder.
  constexpr const char *locate = "import sys, importlib.util as u; del sys.path[0]; "
                                 "print(*u.find_spec('ai_edge_litert').submodule_search_locations)";
  if (runtimeFolder.empty() && !adb)
    if (const auto found = execute(pythonProgram(), {"-c", locate}, reconnectSeconds);
        found.ok() && found->status == 0)
      runtimeFolder = lastLine(found->output);
  if (runtimeFolder.empty() || !has(runtimeFolder, "libLiteRt.so"))
    return invalid(
        "{0}. {1}",
        runtimeFolder.empty() ? "LiteRT was not found"
                              : quote(runtimeFolder) + " has no libLiteRt.so",
        adb ? "Give --runtime a folder with the device's libLiteRt.so and tac-runner, as "
              "docs/android.md describes"
            : "Run 'pip install ai-edge-litert==2.4.1', or give --runtime a folder with "
              "libLiteRt.so");
  runtimeFolder = fs::absolute(runtimeFolder);
  const fs::path programs =
      adb || has(runtimeFolder, runnerName)
          ? fs::path(runtimeFolder)
          : fs::path(llvm::sys::fs::getMainExecutable(nullptr, nullptr)).parent_path();
  if (!has(programs, runnerName))
    return invalid("{0} has no tac-runner; {1} builds it", quote(programs.string()),
                   adb ? "scripts/build-android" : "scripts/build");
  runner = programs / runnerName;
  return absl::OkStatus();
}

absl::Status Machine::connect() {
  // The first is Android's place for such files. A Linux board with adbd has only the second.
  constexpr const char *makeFolder =
      "mktemp -d /data/local/tmp/tac.XXXXXX 2>/dev/null || mktemp -d /var/tmp/tac.XXXXXX";
  TAC_ASSIGN_OR_RETURN(const Finished state, tryAdb({"get-state"}, adbSeconds));
  if (state.status != 0)
    return withKind(ErrorKind::Server,
                    invalid("adb reaches no device: {0}", printable(lastLine(state.output))));
  TAC_ASSIGN_OR_RETURN(const std::string made, runAdb({"shell", makeFolder}));
  // This folder is removed later, so it must be the new one.
  if (!lastLine(made).starts_with("/") || !lastLine(made).rsplit('/').second.starts_with("tac."))
    return invalid("{0} made no temporary folder: {1}", name(), quote(lastLine(made)));
  remote = lastLine(made);
  std::vector<std::string> push = {"push", runner};
  std::error_code ignored;
  for (const fs::directory_entry &entry : fs::directory_iterator(runtimeFolder, ignored))
    if (const std::string file = entry.path().filename();
        file.starts_with("libLiteRt") && file.ends_with(".so"))
      push.push_back(fs::canonical(entry.path(), ignored));
  push.push_back(remote + "/");
  TAC_RETURN_IF_ERROR(runAdb(push).status());
  return runAdb({"shell", "chmod 755 " + forShell(remote + "/" + runnerName)}).status();
}

absl::StatusOr<Machine::Finished>
Machine::execute(StringRef program, llvm::ArrayRef<std::string> arguments, unsigned seconds) const {
  const auto path = llvm::sys::findProgramByName(program);
  if (!path)
    return invalid("{0} is not installed, or not on the PATH", quote(program));
  std::vector<StringRef> words = {program};
  llvm::append_range(words, arguments);
  const std::string log = folder + "/log";
  std::error_code ignored;
  fs::remove(log, ignored);
  Finished finished;
  bool failed = false;
  finished.status =
      llvm::sys::ExecuteAndWait(*path, words, std::nullopt, {StringRef(), {log}, {log}}, seconds,
                                /*MemoryLimit=*/0, &finished.signal, &failed);
  if (failed || finished.status == -1)
    return invalid("cannot start {0}: {1}", quote(*path), finished.signal);
  TAC_ASSIGN_OR_RETURN(finished.output, contentsOf(log));
  return finished;
}

absl::StatusOr<Machine::Finished> Machine::tryAdb(std::vector<std::string> arguments,
                                                  unsigned seconds) const {
  if (!adb->empty())
    arguments.insert(arguments.begin(), {"-s", *adb});
  return execute("adb", arguments, seconds);
}

/// For commands that succeed unless the device is lost or full. Each is safe to repeat.
absl::StatusOr<std::string> Machine::runAdb(const std::vector<std::string> &arguments) const {
  TAC_ASSIGN_OR_RETURN(Finished finished, tryAdb(arguments, adbSeconds));
  if (finished.status == 0)
    return finished.output;
  TAC_ASSIGN_OR_RETURN(const Finished waited, tryAdb({"wait-for-device"}, reconnectSeconds));
  if (waited.status == 0) {
    TAC_ASSIGN_OR_RETURN(finished, tryAdb(arguments, adbSeconds));
  }
  if (finished.status == 0)
    return finished.output;
  return withKind(ErrorKind::Server, waited.status == 0
                                         ? invalid("adb {0} failed on {1}: {2}", arguments[0],
                                                   name(), printable(lastLine(finished.output)))
                                         : invalid("{0} was lost", name()));
}

absl::Status Machine::put(const std::string &file, StringRef bytes) {
  const std::string path = folder + "/" + file;
  StagedFiles staged;
  TAC_RETURN_IF_ERROR(staged.add(path, [&](llvm::raw_ostream &stream) {
    stream << bytes;
    return absl::OkStatus();
  }));
  TAC_RETURN_IF_ERROR(staged.commit());
  return adb ? runAdb({"push", path, remote + "/" + file}).status() : absl::OkStatus();
}

absl::StatusOr<std::string> Machine::get(const std::string &file) {
  const std::string path = folder + "/" + file;
  if (adb)
    TAC_RETURN_IF_ERROR(runAdb({"pull", remote + "/" + file, path}).status());
  return contentsOf(path);
}

absl::StatusOr<Machine::Exit> Machine::startRunner() {
  Finished finished;
  if (adb) {
    // adb's own status cannot tell a crash from a lost device, so the shell prints the runner's.
    TAC_ASSIGN_OR_RETURN(
        finished.output,
        runAdb({"shell", text("LD_LIBRARY_PATH={0} {0}/{1} {0} 2>&1; printf '\\n%d\\n' $?",
                              forShell(remote), runnerName)}));
    if (lastLine(finished.output).trim().getAsInteger(10, finished.status))
      return withKind(ErrorKind::Server, invalid("{0} was lost", name()));
    finished.output.resize(StringRef(finished.output).rtrim().rfind('\n') + 1);
    constexpr int signalBase = 128;
    if (finished.status > signalBase)
      finished.signal = strsignal(finished.status - signalBase);
  } else if (python.empty()) {
    TAC_ASSIGN_OR_RETURN(finished, execute(runner, {folder}, adbSeconds));
  } else {
    TAC_ASSIGN_OR_RETURN(finished, execute(python, {runner, folder}, adbSeconds));
  }
  if (finished.status != 0 && finished.signal.empty())
    return invalid("{0} ended with status {1} on {2}: {3}", fs::path(runner).filename().string(),
                   finished.status, name(), printable(lastLine(finished.output)));
  return Exit{finished.signal, finished.output};
}

} // namespace tac::device
