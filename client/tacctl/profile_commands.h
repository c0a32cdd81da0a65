#pragma once

// The commands that make profiles.

#include "client/tacctl/commands.h"

#include <optional>
#include <string>
#include <vector>

namespace tac::cli {

/// The profile to start from, and the one to write.
struct ProfileFlags {
  std::string start;
  std::string output;
  std::string name;
  std::string description;
};

struct CalibrateFlags {
  ProfileFlags profile;
  std::vector<std::string> files;
  /// For the runtimes' own reports: one for all files, or one for each.
  std::vector<std::string> models;
  std::vector<std::string> devices;
  std::vector<std::string> inputShapes;
  std::optional<uint32_t> threads;
  std::string source;
  bool isEstimate = false;
  std::string predictions;
  /// The files are models, to be measured on `device`.
  bool measures = false;
  DeviceFlags device;
};

struct ProbeFlags {
  ProfileFlags profile;
  /// Empty lists the devices.
  std::string id;
  std::string device = "GPU";
};

absl::Status calibrate(const CalibrateFlags &flags, const Console &console = {});
absl::Status probeDevice(const ProbeFlags &flags, const Console &console = {});

} // namespace tac::cli
