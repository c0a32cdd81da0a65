#pragma once

// The check of `--verify`.

#include "client/tacctl/commands.h"
#include "device/lab.h"

namespace tac::cli {

/// The name under which a lab has its reference model.
constexpr const char *originalFile = "original.tflite";

/// Opens a lab whose reference is this model. `path` names it in errors.
absl::StatusOr<device::Lab> openLab(const DeviceFlags &flags, const ModelFile &original);

/// Collects the .tflite files of a job, and compares them with its input, all on the CPU.
class Verification {
public:
  static absl::StatusOr<Verification> start(const JobFlags &flags, const v1::Job &job,
                                            const ModelFile &input);

  /// Passes the artifact on to `sink`.
  absl::Status receive(const v1::Artifact &artifact, ContentWriter writer, ArtifactSink sink);

  /// Fails as a gate does, if the outputs differ.
  absl::Status finish();

private:
  explicit Verification(device::Lab lab) : lab(std::move(lab)) {}

  device::Lab lab;
  bool writesTflite = false;
  std::vector<std::string> files;
};

} // namespace tac::cli
