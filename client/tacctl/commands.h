#pragma once

// What tacctl's commands do, given their flags as typed.

#include "client/tacctl/console.h"

#include <optional>
#include <string>
#include <vector>

namespace tac::cli {

struct SearchFlags {
  std::string strategy = "best";
  std::optional<double> effort;
  std::optional<std::string> simplestWithin;
};

struct ConstraintFlags {
  std::string file;
  std::vector<std::string> pins;
  std::vector<std::string> forbids;
  std::vector<std::string> maxPartitions;
  std::vector<std::string> minOps;
  std::vector<std::string> memory;
  std::vector<std::string> filters;
};

struct OutputFlags {
  std::string model;
  std::string format;
  bool printLocations = false;
  std::string plan;
  std::string problem;
  std::string split;
  std::string signatures;
  std::string composites;
  std::string explanation;
  std::string report;
  std::string dot;
  std::string overlay;
  std::string layout;
  /// Goes beside `model`.
  bool runtimeMetadata = false;
};

/// How to reach the servers that `--server` names.
struct ConnectionFlags {
  std::string serverVersion;
  std::optional<uint32_t> retries;
  double timeoutSeconds = 0;
  std::string tokenFile;
  bool tls = false;
  std::string tlsAuthorities;
  std::string tlsCertificate;
  std::string tlsKey;
  std::string tlsServerName;
};

struct GateFlags {
  std::string latency;
  std::optional<uint32_t> partitions;
  std::string offloaded;
  std::vector<std::string> memory;
};

struct OptimizeFlags {
  bool isOn = false;
  std::vector<std::string> skip;
  std::string maxGrowth;
  bool rescaleSums = false;
  std::optional<double> maxActivation;
};

/// Where and how a model is really run.
struct DeviceFlags {
  /// The folder with libLiteRt.so.
  std::string runtime;
  /// Set if the model runs through adb. Empty for the only device.
  std::optional<std::string> adb;
  uint32_t threads = 1;
  bool fp16 = false;
  std::optional<double> tolerance;
  uint32_t runs = 30;
  bool cpuTime = false;
};

struct JobFlags {
  std::string input;
  /// Which model to read, if the input is a bundle.
  std::string section;
  std::string server;
  bool quiet = false;
  /// The command prints JSON on standard output, so no file may go there.
  bool asJson = false;
  OutputFlags outputs;
  std::string profile;
  std::vector<std::string> devices;
  SearchFlags search;
  /// A plan's JSON, to use in place of the search's.
  std::string apply;
  /// A file that `tune` wrote.
  std::string measurements;
  ConstraintFlags constraints;
  std::vector<std::string> inputShapes;
  std::optional<uint32_t> tripCount;
  std::optional<uint32_t> threads;
  std::vector<std::string> signatureWeights;
  std::vector<std::string> state;
  bool noRewrites = false;
  OptimizeFlags optimize;
  ConnectionFlags connection;
  GateFlags gates;
  /// Compare the written model's outputs with the input's, on `device`.
  bool verify = false;
  DeviceFlags device;
};

struct ExplainFlags {
  std::vector<std::string> ops;
  bool onlySummary = false;
};

struct CompareFlags {
  std::vector<std::string> models;
  /// If empty, the built-in profiles that are fitted to measurements.
  std::vector<std::string> profiles;
  bool asJson = false;
};

struct BatchFlags {
  std::vector<std::string> inputs;
  std::string folder;
  std::vector<std::string> kinds = {"model"};
  /// 0: one for each core.
  uint32_t jobs = 0;
  bool asJson = false;
};

struct DiffFlags {
  std::string first;
  std::string second;
  std::vector<std::string> delegates;
  bool asJson = false;
  std::string slowdown;
  std::optional<uint32_t> moved;
  /// For the second.
  GateFlags gates;
};

absl::Status partition(const JobFlags &flags, const Console &console = {});
absl::Status optimize(const JobFlags &flags, const Console &console = {});
absl::Status convert(const JobFlags &flags, const Console &console = {});
absl::Status explain(const JobFlags &flags, const ExplainFlags &own, const Console &console = {});
absl::Status compare(const JobFlags &flags, const CompareFlags &own, const Console &console = {});
/// `flags` holds for every model, but for its input and the paths of its outputs.
absl::Status batch(const JobFlags &flags, const BatchFlags &own, const Console &console = {});
absl::Status diff(const DiffFlags &flags, const Console &console = {});
absl::Status solve(const std::string &problemPath, const SearchFlags &flags,
                   const Console &console = {});
absl::Status show(const std::string &modelPath, bool asJson, const Console &console = {});
/// Lists the built-in profiles, or prints one in full.
absl::Status profiles(const std::string &nameOrPath, const std::string &server,
                      const ConnectionFlags &connection = {}, const Console &console = {});

} // namespace tac::cli
