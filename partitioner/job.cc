#include "partitioner/job.h"

#include "dialect/transforms/preparation.h"
#include "formats/bundle/bundle.h"
#include "formats/context.h"
#include "formats/model_io.h"
#include "hardware/onnx_runtime.h"
#include "partitioner/deploy/annotations.h"
#include "partitioner/deploy/composites.h"
#include "partitioner/deploy/stored_plan.h"
#include "partitioner/job_optimization.h"
#include "partitioner/outlining/outline.h"
#include "partitioner/problem/filters.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

absl::Status checkJob(const v1::Job &job) {
  if (!v1::ModelFormat_IsValid(job.format()))
    return invalid("unknown model format number {0}", static_cast<int>(job.format()));
  if (!v1::Layout_IsValid(job.layout()))
    return invalid("unknown layout number {0}", static_cast<int>(job.layout()));
  for (const int kind : job.artifacts()) {
    if (kind == v1::ARTIFACT_KIND_UNSPECIFIED || !v1::ArtifactKind_IsValid(kind))
      return invalid("unknown artifact kind number {0}", kind);
    if (job.convert_only() && kind != v1::ARTIFACT_KIND_MODEL)
      return invalid("{0} needs a plan, but the job only converts", v1::ArtifactKind_Name(kind));
  }
  return absl::OkStatus();
}

/// What exists for one runtime must not be asked of a model for the other.
absl::Status checkRuntime(const v1::Job &job, ModuleOp module) {
  const bool writesModel = llvm::is_contained(job.artifacts(), v1::ARTIFACT_KIND_MODEL);
  const ModelFormat &own = deploymentFormatOf(module);
  if (const ModelFormat &wanted = formatWithId(job.format());
      writesModel && wanted.isDeployable && &wanted != &own)
    return invalid("this model can be written as {0} or as MLIR, but not as {1}: no ops are "
                   "converted between LiteRT and ONNX",
                   own.extension, wanted.extension);
  if (runtimeOf(module) != Runtime::OnnxRuntime)
    return absl::OkStatus();
  if (job.has_optimize())
    return invalid(
        "an ONNX model cannot be optimized, as the optimizer has no patterns for its ops");
  for (const auto &[kind, name] : {std::pair(v1::ARTIFACT_KIND_SIGNATURES, "signatures"),
                                   std::pair(v1::ARTIFACT_KIND_COMPOSITES, "composites"),
                                   std::pair(v1::ARTIFACT_KIND_RUNTIME_METADATA, ".rtmeta file")})
    if (llvm::is_contained(job.artifacts(), kind))
      return invalid("an ONNX model has no {0}; write it whole, or split", name);
  return absl::OkStatus();
}

absl::Status convert(const v1::Job &job, ModuleOp module, JobOutputs &outputs) {
  // A deployable file has no place for partitions, and must not gain the alternatives that were
  // not picked.
  if (formatWithId(job.format()).isDeployable) {
    TAC_RETURN_IF_ERROR(unpartition(module));
    outputs.warn(dropStaleMetadata(module));
  }
  return outputs.writeAsItIs(module);
}

absl::Status forgetEarlierPlan(ModuleOp module) {
  if (storedMetadata(module, planMetadataName))
    TAC_RETURN_IF_ERROR(unwrapComposites(module));
  for (const StringRef name :
       {planMetadataName, sessionMetadataName, providersMetadataName, shapesMetadataName})
    removeStoredMetadata(module, name);
  return unpartition(module);
}

absl::Status applyFilters(const v1::Constraints &constraints, ModuleOp module,
                          JobOutputs &outputs) {
  TAC_ASSIGN_OR_RETURN(const std::vector<FilterResult> results,
                       markFiltered(module, constraints.tac_filters()));
  for (const auto &[filter, selected] : results)
    if (selected.empty())
      outputs.warn(text(filter->op_filter().device_type() == v1::OpFilter::CPU
                            ? "the filter {0} selects nothing"
                            : "the filter {0} is not for the CPU, and changes nothing",
                        quote(patternOf(*filter))));
  return absl::OkStatus();
}

/// The functions that a constraint names, which must not be inlined away.
std::vector<StringRef> functionsNamedBy(const v1::Constraints &constraints) {
  std::vector<StringRef> names;
  for (const auto *rules : {&constraints.pin(), &constraints.forbid()})
    for (const v1::Constraints::OpRule &rule : *rules)
      names.push_back(StringRef(rule.graph()).split('/').first);
  return names;
}

/// Leaves the module with the ops that the plan will speak of.
absl::Status prepare(const v1::Constraints &constraints, ModuleOp module, JobOutputs &outputs) {
  TAC_RETURN_IF_ERROR(forgetEarlierPlan(module));
  // Filters name functions, so they come before any inlining.
  TAC_RETURN_IF_ERROR(applyFilters(constraints, module, outputs));
  if (outputs.wantsDeployableFile())
    TAC_RETURN_IF_ERROR(deploymentFormatOf(module).legalize(module));
  return prepareForPlacement(module, functionsNamedBy(constraints));
}

absl::Status optimizeOnly(const v1::Job &job, ModuleOp module,
                          const std::function<bool()> &isCancelled, JobOutputs &outputs) {
  TAC_RETURN_IF_ERROR(prepare(job.options().constraints(), module, outputs));
  TAC_RETURN_IF_ERROR(optimizeForJob(job, module, isCancelled, outputs));
  outputs.warn(dropStaleMetadata(module));
  return outputs.writeAsItIs(module);
}

absl::Status partition(const v1::Job &job, ModuleOp module,
                       const std::function<bool()> &isCancelled, JobOutputs &outputs) {
  const bool explains = outputs.wants(v1::ARTIFACT_KIND_EXPLANATION);
  const bool listsOps = explains && !job.explain().overview();
  if (listsOps)
    markSources(module);
  TAC_RETURN_IF_ERROR(prepare(job.options().constraints(), module, outputs));
  if (job.has_optimize())
    TAC_RETURN_IF_ERROR(optimizeForJob(job, module, isCancelled, outputs));
  const Sources sources = listsOps ? takeSources(module) : Sources();

  TAC_ASSIGN_OR_RETURN(const auto problem,
                       ModelProblem::build(module, job.options(), outputs.needs()));
  TAC_ASSIGN_OR_RETURN(ModelPlan plan, findPlan(*problem, job.options(), isCancelled));
  if (job.has_optimize())
    useOriginalStock(outputs.summary.optimization(), plan.message);
  else if ((explains || job.preview_optimization()) && runtimeOf(module) == Runtime::LiteRt)
    TAC_RETURN_IF_ERROR(previewForJob(job, *problem, isCancelled, outputs));
  warnOfLargeSums(job, plan, outputs);
  if (outputs.wants(v1::ARTIFACT_KIND_SPLIT))
    TAC_RETURN_IF_ERROR(checkEntriesShareNoState(problem->facts()));
  TAC_RETURN_IF_ERROR(outputs.writeDescriptions(plan, sources));
  return outputs.applyAndWrite(plan);
}

} // namespace

absl::StatusOr<v1::JobSummary> runJob(const v1::Job &job, StringRef model, ArtifactSink sink,
                                      const std::function<bool()> &isCancelled,
                                      const JobLimits &limits) {
  const std::unique_ptr<MLIRContext> context = makeContext();
  TAC_RETURN_IF_ERROR(checkJob(job));
  const std::string name = job.model_name().empty() ? "model" : job.model_name();
  TAC_ASSIGN_OR_RETURN(const ModelSource source,
                       ModelSource::open(model, name, job.bundle_section()));
  TAC_RETURN_IF_ERROR(at(inFile(name), source.checkWritableAs(job.format())));
  TAC_ASSIGN_OR_RETURN(const OwningOpRef<ModuleOp> module,
                       readModule(source.model(), name, context.get()));
  if (isCancelled && isCancelled())
    return absl::CancelledError("the job was cancelled");
  TAC_RETURN_IF_ERROR(checkLimits(*module, limits));
  TAC_RETURN_IF_ERROR(at(inFile(name), checkRuntime(job, *module)));
  recordNumbering(*module);
  const auto bundlingSink = [&](const v1::Artifact &artifact, ContentWriter writer) {
    if (artifact.kind() != v1::ARTIFACT_KIND_MODEL || !bundleFormatWithId(job.format()))
      return sink(artifact, writer);
    return sink(artifact, [&](llvm::raw_ostream &out) { return source.writeBundle(writer, out); });
  };
  JobOutputs outputs(job, bundlingSink);
  if (!job.convert_only())
    TAC_RETURN_IF_ERROR(partition(job, *module, isCancelled, outputs));
  else if (job.has_optimize())
    TAC_RETURN_IF_ERROR(optimizeOnly(job, *module, isCancelled, outputs));
  else
    TAC_RETURN_IF_ERROR(convert(job, *module, outputs));
  outputs.warn(readWarnings(*module));
  for (const std::string &file : externalFiles(*module))
    outputs.summary.add_external_files(file);
  return std::move(outputs.summary);
}

absl::StatusOr<v1::Plan> readStoredPlan(StringRef model, StringRef modelName) {
  const std::unique_ptr<MLIRContext> context = makeContext();
  TAC_ASSIGN_OR_RETURN(const ModelSource source, ModelSource::open(model, modelName));
  TAC_ASSIGN_OR_RETURN(const OwningOpRef<ModuleOp> module,
                       readModule(source.model(), modelName, context.get()));
  absl::StatusOr<v1::Plan> plan = storedPlan(*module);
  TAC_RETURN_IF_ERROR(at(inFile(modelName), plan.status()));
  return plan;
}

} // namespace tac
