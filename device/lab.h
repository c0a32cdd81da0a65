#pragma once

// Trials of models in the real runtime, each in a process of its own.

#include "device/machine.h"
#include "device/output_check.h"
#include "hardware/onnx_runtime.h"

#include <tac/v1/measurements.pb.h>

namespace tac::device {

/// The devices that the runner has a delegate for, as profiles name them.
constexpr llvm::StringLiteral gpuDevice = "GPU";
constexpr llvm::StringLiteral xnnpackDevice = "XNNPACK";

struct LabOptions {
  /// As for `Machine::open`.
  std::string runtime;
  std::optional<std::string> adb;
  uint32_t threads = 1;
  bool fp16 = false;
  std::optional<double> tolerance;
  /// The most timed runs of one subject.
  uint32_t runs = 30;
  bool cpuTime = false;
  Runtime kind = Runtime::LiteRt;
};

/// A file that the lab has been given, and how to run it.
struct Subject {
  /// Follows `plan`, which the file holds.
  static Subject following(std::string file, const v1::Plan &plan);

  std::string file;
  bool usesGpu = false;
  /// Without it, LiteRT runs its built-in kernels, and ONNX Runtime does not optimize the graph.
  bool usesXnnpack = true;
  bool followsPlan = false;
  /// Times each node. Partitions are first cut into about `pieces`, unless that is 0.
  bool isProfiled = false;
  size_t pieces = 0;
  /// ONNX Runtime's execution providers before the CPU's, where no plan is followed.
  std::vector<std::string> providers;
};

/// The settings that a user has without a plan, by name, for the devices that a plan can have.
std::vector<std::pair<std::string, Subject>> stockSettings(const std::string &file, bool withGpu,
                                                           bool withBuiltin);

/// A subgraph, and an operator's index in it.
using Operator = std::pair<uint32_t, uint32_t>;

/// A kernel, or a delegate's partition.
struct Node {
  std::vector<Operator> operators;
  /// The median time of one call, and how many calls a run makes.
  double us = 0;
  double calls = 0;
};

struct Trial {
  bool isRight() const { return !fault; }
  bool hasRun() const { return !fault || fault == v1::Measurements::FAULT_WRONG_VALUES; }
  /// Of `timesUs`; 0.5 gives the median.
  double quantileUs(double share) const;

  std::optional<v1::Measurements::Fault> fault;
  std::string detail;
  Comparison comparison;
  /// Each way in which the plan was not followed.
  std::vector<std::string> problems;
  std::vector<Operator> refused;
  std::vector<double> timesUs;
  std::vector<Node> nodes;
  /// The execution providers that an ONNX model used, beside the CPU's.
  std::vector<std::string> providers;
};

class Lab {
public:
  static absl::StatusOr<Lab> open(const LabOptions &options);

  /// The machine and the settings, such as "this machine, 1 thread".
  std::string description() const;

  Runtime runtime() const { return options.kind; }

  /// `file` is a name of the caller's choice. A manifest's name ends in ".json". An ONNX model's
  /// external data is read from beside the file `origin`.
  absl::Status put(const std::string &file, llvm::StringRef bytes, const std::string &origin = "");

  /// Runs the model on the CPU, for `check` to compare with. Fails if it does not run there. From
  /// now on, ONNX models get inputs of the sizes that the plan in the file `planned` was made for.
  absl::Status setReference(const std::string &file, const std::string &planned);

  /// The file on the CPU, with the kernels that gave the reference.
  Subject likeReference(std::string file) const {
    return {.file = std::move(file), .usesXnnpack = referenceUsesXnnpack};
  }

  /// A subject that fails, crashes or gives wrong values is a result, not an error.
  absl::StatusOr<Trial> check(const Subject &subject);

  /// Times subjects that are known to run, in turns, after two runs to warm up. It stops early
  /// after `seconds`, but not before five rounds.
  absl::StatusOr<std::vector<Trial>> time(llvm::ArrayRef<Subject> subjects, double seconds);

private:
  absl::StatusOr<std::vector<Trial>> run(llvm::ArrayRef<Subject> subjects, uint32_t runs,
                                         double seconds, Outputs *outputs);

  LabOptions options;
  std::unique_ptr<Machine> machine;
  std::optional<OutputCheck> outputCheck;
  bool referenceUsesXnnpack = true;
  /// By file, where its external data is.
  std::map<std::string, std::string> folders;
  std::string sizedBy;
};

} // namespace tac::device
