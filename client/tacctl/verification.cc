#include "client/tacctl/verification.h"

#include "formats/registry.h"
#include "partitioner/problem/measured_costs.h"
#include "support/text.h"

namespace tac::cli {

bool isOnnx(llvm::StringRef model) { return detectFormat(model).id == v1::MODEL_FORMAT_ONNX; }

absl::StatusOr<device::Lab> openLab(const DeviceFlags &flags, const ModelFile &original) {
  const Runtime runtime = isOnnx(original.bytes) ? Runtime::OnnxRuntime : Runtime::LiteRt;
  if (runtime == Runtime::OnnxRuntime && (flags.adb || flags.fp16))
    return badUsage("an ONNX model runs on this machine and in its own types, so --adb and --fp16 "
                    "do not apply");
  if (runtime == Runtime::LiteRt && !deploymentFormat().detect(original.bytes))
    return invalid(
        "{0} is not a .tflite file, so LiteRT cannot run it; 'tacctl convert' writes one",
        quote(original.path));
  TAC_ASSIGN_OR_RETURN(device::Lab lab,
                       device::Lab::open({flags.runtime, flags.adb, flags.threads, flags.fp16,
                                          flags.tolerance, flags.runs, flags.cpuTime, runtime}));
  TAC_RETURN_IF_ERROR(lab.put(originalFile, original.bytes, original.path));
  return lab;
}

absl::Status setReference(device::Lab &lab, const std::string &path, const std::string &planned) {
  return at(inFile(path), lab.setReference(originalFile, planned));
}

absl::StatusOr<Verification> Verification::start(const JobFlags &flags, const v1::Job &job,
                                                 const ModelFile &input) {
  const bool writesModel =
      job.format() == v1::MODEL_FORMAT_TFLITE || job.format() == v1::MODEL_FORMAT_ONNX;
  if (!writesModel && flags.outputs.split.empty() && flags.outputs.composites.empty())
    return badUsage(
        "--verify needs an output to run: a .tflite or .onnx model, --split or --composites");
  if (flags.optimize.isOn && !flags.inputShapes.empty())
    return badUsage("--verify runs a model at the sizes in its file, which --input-shape changes");
  TAC_ASSIGN_OR_RETURN(device::Lab lab, openLab(flags.device, input));
  Verification verification(std::move(lab));
  verification.inputPath = input.path;
  verification.writesModel = writesModel;
  return verification;
}

absl::Status Verification::receive(const v1::Artifact &artifact, ContentWriter writer,
                                   ArtifactSink sink) {
  std::string file;
  if (artifact.kind() == v1::ARTIFACT_KIND_SPLIT)
    file = artifact.file_name();
  else if (artifact.kind() == v1::ARTIFACT_KIND_COMPOSITES)
    file = "composites.tflite";
  else if (artifact.kind() == v1::ARTIFACT_KIND_MODEL && writesModel)
    file = "written.model";
  else
    return sink(artifact, writer);
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  TAC_RETURN_IF_ERROR(writer(stream));
  TAC_RETURN_IF_ERROR(lab.put(file, bytes, inputPath));
  if (artifact.kind() != v1::ARTIFACT_KIND_SPLIT || file.ends_with(".json"))
    files.push_back(file);
  return sink(artifact, [&](llvm::raw_ostream &out) {
    out << bytes;
    return absl::OkStatus();
  });
}

absl::Status Verification::finish() {
  if (!files.empty())
    TAC_RETURN_IF_ERROR(setReference(lab, inputPath, files.front()));
  for (const std::string &file : files) {
    TAC_ASSIGN_OR_RETURN(const device::Trial trial, lab.check(lab.likeReference(file)));
    if (trial.fault)
      return gateFailed(text("--verify: the new {0} {1} on the CPU: {2}",
                             file.ends_with(".json") ? "split" : "model",
                             describeFault(*trial.fault), trial.detail));
  }
  return absl::OkStatus();
}

} // namespace tac::cli
