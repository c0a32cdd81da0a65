#pragma once

// Real servers on loopback, for tests and benchmarks.

#include <string>
#include <vector>

#include <sys/types.h>

namespace tac {

double cpuSecondsOf(const std::vector<pid_t> &processes);

/// A child that is killed at the end of its life. Its output and its errors go to unnamed files.
class Process {
public:
  explicit Process(std::vector<std::string> command);
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process();

  /// Waits for a line of output that holds `marker`, and returns the rest of that line.
  std::string awaitOutput(const std::string &marker) const;
  std::string errors() const;

  /// Returns the status of `waitpid`.
  int stop(int signal);

  /// These count the process with its living children.
  double cpuSeconds() const { return cpuSecondsOf(family()); }
  uint64_t anonymousBytes() const;
  std::vector<pid_t> family() const;

private:
  pid_t id = 0;
  int output;
  int log;
};

struct Server : Process {
  explicit Server(std::vector<std::string> flags = {}, const std::string &listen = "127.0.0.1:0");
  std::string address;
};

/// A port that was free a moment ago.
std::string freePort();

struct Redis : Process {
  explicit Redis(const std::string &port = freePort());
  std::string url;
};

} // namespace tac
