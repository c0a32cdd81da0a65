#include "tests/service/servers.h"

#include "support/status.h"

#include <llvm/ADT/STLExtras.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace tac {
namespace {

std::string contentsOf(const std::string &path) {
  std::ifstream file(path);
  std::string contents;
  std::getline(file, contents, '\0');
  return contents;
}

std::string contentsOf(int file) { return contentsOf(text("/proc/self/fd/{0}", file)); }

std::vector<std::string> serverCommand(std::vector<std::string> flags, const std::string &listen) {
  flags.insert(flags.begin(), {TAC_SERVER_PROGRAM, "--listen", listen});
  return flags;
}

} // namespace

Process::Process(std::vector<std::string> command)
    : output(memfd_create("output", MFD_CLOEXEC)), log(memfd_create("log", MFD_CLOEXEC)) {
  std::vector<char *> arguments(command.size() + 1);
  llvm::transform(command, arguments.begin(), [](std::string &word) { return word.data(); });
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
  const int error = posix_spawnp(&id, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), command[0]);
}

Process::~Process() {
  if (id != 0)
    stop(SIGKILL);
  close(output);
  close(log);
}

std::string Process::awaitOutput(const std::string &marker) const {
  for (int tries = 0; tries < 6000; ++tries) {
    const std::string all = contentsOf(output);
    if (const llvm::StringRef rest = llvm::StringRef(all).split(marker).second; rest.contains('\n'))
      return rest.split('\n').first.str();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw std::runtime_error("the program never said " + marker + ": " + errors());
}

std::string Process::errors() const { return contentsOf(log); }

int Process::stop(int signal) {
  int state = 0;
  kill(id, signal);
  waitpid(std::exchange(id, 0), &state, 0);
  return state;
}

std::vector<pid_t> Process::family() const {
  std::vector<pid_t> all = {id};
  for (const auto &entry : std::filesystem::directory_iterator("/proc"))
    if (llvm::StringRef(contentsOf(entry.path() / "status")).contains(text("\nPPid:\t{0}\n", id)))
      all.push_back(std::stoi(entry.path().filename()));
  return all;
}

double cpuSecondsOf(const std::vector<pid_t> &processes) {
  double total = 0;
  for (const pid_t member : processes) {
    clockid_t clock = 0;
    timespec time{};
    if (clock_getcpuclockid(member, &clock) == 0 && clock_gettime(clock, &time) == 0)
      total += time.tv_sec + (time.tv_nsec / 1e9);
  }
  return total;
}

uint64_t Process::anonymousBytes() const {
  uint64_t total = 0;
  for (const pid_t member : family()) {
    const std::string status = contentsOf(text("/proc/{0}/status", member));
    uint64_t kibibytes = 0;
    llvm::StringRef(status).split("RssAnon:").second.ltrim().consumeInteger(10, kibibytes);
    total += kibibytes << 10;
  }
  return total;
}

Server::Server(std::vector<std::string> flags, const std::string &listen)
    : Process(serverCommand(std::move(flags), listen)), address(awaitOutput("listening on ")) {}

std::string freePort() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto *any = reinterpret_cast<sockaddr *>(&address);
  if (bind(probe, any, size) != 0 || getsockname(probe, any, &size) != 0)
    throw std::system_error(errno, std::generic_category(), "no free port");
  close(probe);
  return std::to_string(ntohs(address.sin_port));
}

Redis::Redis(const std::string &port)
    : Process({"redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""}),
      url("redis://127.0.0.1:" + port) {
  awaitOutput("Ready to accept");
}

} // namespace tac
