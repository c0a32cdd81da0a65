#pragma once

// What tacctl's commands do, given their flags as typed.

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <vector>

namespace tac::cli {

/// Commands report bad usage with this code, which nothing else returns.
constexpr absl::StatusCode badUsage = absl::StatusCode::kOutOfRange;

struct SearchFlags {
  std::string strategy = "best";
  std::optional<double> effort;
};

struct ConstraintFlags {
  std::string file;
  std::vector<std::string> pins;
  std::vector<std::string> forbids;
  std::vector<std::string> maxPartitions;
  std::vector<std::string> minOps;
  std::vector<std::string> memory;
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
};

struct JobFlags {
  std::string input;
  std::string server;
  bool quiet = false;
  OutputFlags outputs;
  std::string profile;
  std::vector<std::string> devices;
  SearchFlags search;
  ConstraintFlags constraints;
  std::vector<std::string> inputShapes;
  std::optional<uint32_t> tripCount;
};

absl::Status partition(const JobFlags &flags);
absl::Status convert(const JobFlags &flags);
absl::Status solve(const std::string &problemPath, const SearchFlags &flags);
absl::Status show(const std::string &modelPath, bool asJson);
/// Lists the built-in profiles, or prints one in full.
absl::Status profiles(const std::string &nameOrPath, const std::string &server);

} // namespace tac::cli
