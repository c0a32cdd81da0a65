#pragma once

#include "support/status.h"

#include <llvm/ADT/ArrayRef.h>

#include <memory>
#include <optional>

namespace tac::device {

/// A temporary folder in which tac-runner runs: on this machine, or on a device through adb. A lost
/// device is waited for briefly, and is then an error of the kind `Server`.
class Machine {
public:
  /// `runtime` is the folder with libLiteRt.so; if empty, that of Python's ai-edge-litert. `adb` is
  /// a serial number, or empty for the only device.
  static absl::StatusOr<std::unique_ptr<Machine>> open(std::string runtime,
                                                       std::optional<std::string> adb);
  /// On this machine, with onnx_runner.py for tac-runner. $TAC_PYTHON or python3 runs it.
  static absl::StatusOr<std::unique_ptr<Machine>> openForOnnx();
  Machine(const Machine &) = delete;
  Machine &operator=(const Machine &) = delete;
  ~Machine();

  /// Such as "this machine".
  std::string name() const;
  /// LiteRT's folder, as the runner sees it.
  const std::string &runtime() const { return adb ? remote : runtimeFolder; }

  absl::Status put(const std::string &file, llvm::StringRef bytes);
  absl::StatusOr<std::string> get(const std::string &file);

  struct Exit {
    /// How the runner ended, such as "Segmentation fault". Empty if it did so normally.
    std::string crash;
    std::string log;
  };
  absl::StatusOr<Exit> startRunner();

private:
  struct Finished {
    int status = 0;
    std::string signal;
    std::string output;
  };

  Machine() = default;
  static absl::StatusOr<std::unique_ptr<Machine>> withFolder();
  absl::Status connect();
  absl::StatusOr<Finished> execute(llvm::StringRef program, llvm::ArrayRef<std::string> arguments,
                                   unsigned seconds) const;
  absl::StatusOr<Finished> tryAdb(std::vector<std::string> arguments, unsigned seconds) const;
  absl::StatusOr<std::string> runAdb(const std::vector<std::string> &arguments) const;
  absl::Status findRuntime();

  std::string folder;
  std::string runtimeFolder;
  std::string runner;
  /// Set if `runner` is a script.
  std::string python;
  std::optional<std::string> adb;
  std::string remote;
};

/// A trial that takes longer has hung.
constexpr unsigned trialSeconds = 900;

} // namespace tac::device
