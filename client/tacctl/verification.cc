#include "client/tacctl/verification.h"

#include "formats/registry.h"
#include "partitioner/problem/measured_costs.h"
#include "support/text.h"

namespace tac::cli {

absl::StatusOr<device::Lab> openLab(const DeviceFlags &flags, const ModelFile &original) {
  if (!deploymentFormat().detect(original.bytes))
    return invalid(
        "{0} is not a .tflite file, so LiteRT cannot run it; 'tacctl convert' writes one",
        quote(original.path));
  TAC_ASSIGN_OR_RETURN(device::Lab lab,
                       device::Lab::open({flags.runtime, flags.adb, flags.threads, flags.fp16,
                                          flags.tolerance, flags.runs, flags.cpuTime}));
  TAC_RETURN_IF_ERROR(lab.put(originalFile, original.bytes));
  TAC_RETURN_IF_ERROR(at(inFile(original.path), lab.setReference(originalFile)));
  return lab;
}

absl::StatusOr<Verification> Verification::start(const JobFlags &flags, const v1::Job &job,
                                                 const ModelFile &input) {
  const bool writesTflite = job.format() == v1::MODEL_FORMAT_TFLITE;
  if (!writesTflite && flags.outputs.split.empty() && flags.outputs.composites.empty())
    return badUsage("--verify needs an output to run: a .tflite model, --split or --composites");
  if (flags.optimize.isOn && !flags.inputShapes.empty())
    return badUsage("--verify runs a model at the sizes in its file, which --input-shape changes");
  TAC_ASSIGN_OR_RETURN(device::Lab lab, openLab(flags.device, input));
  Verification verification(std::move(lab));
  verification.writesTflite = writesTflite;
  return verification;
}

absl::Status Verification::receive(const v1::Artifact &artifact, ContentWriter writer,
                                   ArtifactSink sink) {
  std::string file;
  if (artifact.kind() == v1::ARTIFACT_KIND_SPLIT)
    file = artifact.file_name();
  else if (artifact.kind() == v1::ARTIFACT_KIND_COMPOSITES)
    file = "composites.tflite";
  else if (artifact.kind() == v1::ARTIFACT_KIND_MODEL && writesTflite)
    file = "model.tflite";
  else
    return sink(artifact, writer);
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  TAC_RETURN_IF_ERROR(writer(stream));
  TAC_RETURN_IF_ERROR(lab.put(file, bytes));
  if (artifact.kind() != v1::ARTIFACT_KIND_SPLIT || file.ends_with(".json"))
    files.push_back(file);
  return sink(artifact, [&](llvm::raw_ostream &out) {
    out << bytes;
    return absl::OkStatus();
  });
}

absl::Status Verification::finish() {
  for (const std::string &file : files) {
    TAC_ASSIGN_OR_RETURN(const device::Trial trial, lab.check({.file = file}));
    if (trial.fault)
      return gateFailed(text("--verify: the new {0} {1} on the CPU: {2}",
                             file.ends_with(".json") ? "split" : "model",
                             describeFault(*trial.fault), trial.detail));
  }
  return absl::OkStatus();
}

} // namespace tac::cli
