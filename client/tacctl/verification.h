#pragma once

// The check of `--verify`.

#include "client/tacctl/commands.h"
#include "device/lab.h"

namespace tac::cli {

/// The name under which a lab has its reference model.
constexpr const char *originalFile = "original.model";

bool isOnnx(llvm::StringRef model);

/// Opens a lab for the model's runtime, and gives it the model as `originalFile`.
absl::StatusOr<device::Lab> openLab(const DeviceFlags &flags, const ModelFile &original);

/// Makes that model the lab's reference. `path` names it in errors; `planned` is as for the lab.
absl::Status setReference(device::Lab &lab, const std::string &path,
                          const std::string &planned = originalFile);

/// Collects the .tflite or .onnx files of a job, and compares them with its input, all on the CPU.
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
  std::string inputPath;
  /// The whole model is written in the input's format.
  bool writesModel = false;
  std::vector<std::string> files;
};

} // namespace tac::cli
