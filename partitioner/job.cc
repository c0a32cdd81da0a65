#include "partitioner/job.h"

#include "dialect/diagnostics.h"
#include "dialect/transforms/preparation.h"
#include "formats/context.h"
#include "formats/model_io.h"
#include "partitioner/classic/alternatives.h"
#include "partitioner/deploy/composites.h"
#include "partitioner/deploy/runtime_metadata.h"
#include "partitioner/deploy/split.h"
#include "partitioner/deploy/stored_plan.h"
#include "partitioner/explain/explain.h"
#include "partitioner/passes/annotate.h"
#include "partitioner/problem/filters.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <mlir/IR/Verifier.h>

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

class JobRun {
public:
  JobRun(const v1::Job &job, ModuleOp module, ArtifactSink sink)
      : job(job), module(module), sink(sink) {}

  absl::StatusOr<v1::JobSummary> run(const std::function<bool()> &isCancelled) {
    recordNumbering(module);
    TAC_RETURN_IF_ERROR(job.convert_only() ? convert() : partition(isCancelled));
    warn(readWarnings(module));
    return std::move(summary);
  }

private:
  bool wants(v1::ArtifactKind kind) const { return llvm::is_contained(job.artifacts(), kind); }
  bool wantsWholeTflite() const {
    return wants(v1::ARTIFACT_KIND_MODEL) && formatWithId(job.format()).isDeployable;
  }

  /// Several outputs may have the same cause for a warning.
  void warn(ArrayRef<std::string> warnings) {
    for (const std::string &warning : warnings)
      if (!llvm::is_contained(summary.warnings(), warning))
        summary.add_warnings(warning);
  }

  absl::Status emit(v1::ArtifactKind kind, ContentWriter writer, StringRef fileName = "") {
    v1::Artifact artifact;
    artifact.set_kind(kind);
    artifact.set_file_name(fileName.str());
    return wants(kind) ? sink(artifact, writer) : absl::OkStatus();
  }

  absl::Status convert() {
    // The file has no place for partitions, and must not gain the alternatives that were not
    // picked.
    if (formatWithId(job.format()).isDeployable) {
      TAC_RETURN_IF_ERROR(unpartition(module));
      warn(dropStaleMetadata(module));
    }
    return emit(v1::ARTIFACT_KIND_MODEL, [&](llvm::raw_ostream &stream) {
      return writeModule(module, job.format(), job.print_locations(), stream);
    });
  }

  absl::Status forgetEarlierPlan() {
    if (storedMetadata(module, planMetadataName))
      TAC_RETURN_IF_ERROR(unwrapComposites(module));
    removeStoredMetadata(module, planMetadataName);
    return unpartition(module);
  }

  absl::Status applyFilters() {
    TAC_ASSIGN_OR_RETURN(const std::vector<FilterResult> results,
                         markFiltered(module, job.options().constraints().tac_filters()));
    for (const auto &[filter, selected] : results)
      if (selected.empty())
        summary.add_warnings(text(filter->op_filter().device_type() == v1::OpFilter::CPU
                                      ? "the filter {0} selects nothing"
                                      : "the filter {0} is not for the CPU, and changes nothing",
                                  quote(patternOf(*filter))));
    return absl::OkStatus();
  }

  /// Those that a constraint names must not be inlined away.
  std::vector<StringRef> constrainedFunctions() const {
    const v1::Constraints &constraints = job.options().constraints();
    std::vector<StringRef> names;
    for (const auto *rules : {&constraints.pin(), &constraints.forbid()})
      for (const v1::Constraints::OpRule &rule : *rules)
        names.push_back(StringRef(rule.graph()).split('/').first);
    return names;
  }

  absl::Status partition(const std::function<bool()> &isCancelled) {
    const PlacementNeeds needs{.split = wants(v1::ARTIFACT_KIND_SPLIT) ||
                                        wants(v1::ARTIFACT_KIND_SIGNATURES),
                               .composites = wants(v1::ARTIFACT_KIND_COMPOSITES),
                               .isCancelled = isCancelled};
    const bool explains = wants(v1::ARTIFACT_KIND_EXPLANATION);
    if (explains)
      markSources(module);
    TAC_RETURN_IF_ERROR(forgetEarlierPlan());
    // Before any function is inlined.
    TAC_RETURN_IF_ERROR(applyFilters());
    // First, so that the plan speaks of the ops that the file will have.
    if (needs.split || needs.composites || wantsWholeTflite() ||
        wants(v1::ARTIFACT_KIND_RUNTIME_METADATA))
      TAC_RETURN_IF_ERROR(deploymentFormat().legalize(module));
    TAC_RETURN_IF_ERROR(prepareForPlacement(module, constrainedFunctions()));
    const Sources sources = explains ? takeSources(module) : Sources();
    TAC_ASSIGN_OR_RETURN(const auto placement, Placement::find(module, job.options(), needs));
    if (wants(v1::ARTIFACT_KIND_SPLIT))
      TAC_RETURN_IF_ERROR(checkEntriesShareNoState(placement->facts()));
    *summary.mutable_plan() = placement->plan();
    if (const auto count =
            llvm::count_if(summary.plan().rewrites(), std::mem_fn(&v1::Plan::Rewrite::inexact)))
      summary.add_warnings(text("the profile's inexact rewrites changed {0}, so results may differ "
                                "by some quantization steps",
                                counted(count, "op")));
    TAC_RETURN_IF_ERROR(emitJson(*placement));
    if (explains)
      TAC_RETURN_IF_ERROR(emitExplanation(*placement, sources));

    using Output = absl::Status (JobRun::*)(const Workpiece &);
    SmallVector<Output> forms;
    if (wants(v1::ARTIFACT_KIND_RUNTIME_METADATA))
      forms.push_back(&JobRun::emitRuntimeMetadata);
    if (wants(v1::ARTIFACT_KIND_MODEL))
      forms.push_back(wantsWholeTflite() ? &JobRun::emitWholeTflite : &JobRun::emitMlir);
    if (needs.composites)
      forms.push_back(&JobRun::emitComposites);
    if (needs.split)
      forms.push_back(&JobRun::emitSplit);
    if (!forms.empty())
      reorder(placement->facts(), placement->pieces());
    for (const Output &form : forms)
      TAC_RETURN_IF_ERROR((this->*form)(Workpiece(module, *placement, &form == &forms.back())));
    return absl::OkStatus();
  }

  absl::Status emitJson(const Placement &placement) {
    TAC_RETURN_IF_ERROR(emit(v1::ARTIFACT_KIND_PROBLEM, [&](llvm::raw_ostream &stream) {
      stream << toJson(placement.problemMessage(), JsonDefaults::Omit);
      return absl::OkStatus();
    }));
    return emit(v1::ARTIFACT_KIND_PLAN, [&](llvm::raw_ostream &stream) {
      stream << toJson(placement.plan(), JsonDefaults::Print);
      return absl::OkStatus();
    });
  }

  absl::Status emitExplanation(const Placement &placement, const Sources &sources) {
    TAC_ASSIGN_OR_RETURN(const v1::Explanation explanation, explain(placement, sources, job));
    return emit(v1::ARTIFACT_KIND_EXPLANATION, [&](llvm::raw_ostream &stream) {
      stream << toJson(explanation, JsonDefaults::Print);
      return absl::OkStatus();
    });
  }

  absl::Status emitMlir(const Workpiece &work) {
    warn(dropStaleMetadata(work.module));
    annotate(work.facts(), work.pieces);
    if (job.layout() != v1::LAYOUT_INLINE)
      outline(work.module, work.facts(), work.pieces);
    if (job.layout() == v1::LAYOUT_ALTERNATIVES) {
      addAlternatives(work.module, work.placement.targets());
      TAC_RETURN_IF_ERROR(priceFunctions(work.module, work.placement.targets()));
    }
    if (const ErrorCapture errors(module.getContext()); failed(verify(work.module)))
      return absl::InternalError(
          text("the partitioned module is not valid: {0}", messageOf(errors.status())));
    return emit(v1::ARTIFACT_KIND_MODEL, [&](llvm::raw_ostream &stream) {
      return writeModule(work.module, job.format(), job.print_locations(), stream);
    });
  }

  absl::Status emitRuntimeMetadata(const Workpiece &work) {
    return emit(v1::ARTIFACT_KIND_RUNTIME_METADATA,
                [&](llvm::raw_ostream &stream) { return writeRuntimeMetadata(work, stream); });
  }

  absl::Status emitWholeTflite(const Workpiece &work) {
    warn(dropStaleMetadata(work.module));
    *summary.mutable_delegate_advice() = work.delegateAdvice();
    return emit(v1::ARTIFACT_KIND_MODEL,
                [&](llvm::raw_ostream &stream) { return writeWithPlan(work, stream); });
  }

  absl::Status emitComposites(const Workpiece &work) {
    if (const std::optional<std::string> warning = noNpuWarning(work))
      warn(*warning);
    wrapInComposites(work);
    warn(dropStaleMetadata(work.module));
    return emit(v1::ARTIFACT_KIND_COMPOSITES,
                [&](llvm::raw_ostream &stream) { return writeWithPlan(work, stream); });
  }

  absl::Status emitSplit(const Workpiece &work) {
    warn(dropWholeModelMetadata(work.module));
    const SplitModel split(work);
    TAC_RETURN_IF_ERROR(emit(v1::ARTIFACT_KIND_SIGNATURES, [&](llvm::raw_ostream &stream) {
      return split.writeSignatures(stream);
    }));
    if (!wants(v1::ARTIFACT_KIND_SPLIT))
      return absl::OkStatus();
    warn(partitionWarnings(module));
    if (const std::optional<std::string> warning = copiedWeightsWarning(work.placement))
      warn(*warning);
    removeStoredMetadata(work.module, manifestMetadataName);
    return split.writeFiles([&](StringRef name, ContentWriter writer) {
      return emit(v1::ARTIFACT_KIND_SPLIT, writer, name);
    });
  }

  const v1::Job &job;
  ModuleOp module;
  ArtifactSink sink;
  v1::JobSummary summary;
};

} // namespace

absl::StatusOr<v1::JobSummary> runJob(const v1::Job &job, StringRef model, ArtifactSink sink,
                                      const std::function<bool()> &isCancelled,
                                      const JobLimits &limits) {
  return runJobIn(*makeContext(), job, model, sink, isCancelled, limits);
}

absl::StatusOr<v1::JobSummary> runJobIn(MLIRContext &context, const v1::Job &job, StringRef model,
                                        ArtifactSink sink, const std::function<bool()> &isCancelled,
                                        const JobLimits &limits) {
  TAC_RETURN_IF_ERROR(checkJob(job));
  TAC_ASSIGN_OR_RETURN(
      const OwningOpRef<ModuleOp> module,
      readModule(model, job.model_name().empty() ? "model" : job.model_name(), &context));
  if (isCancelled && isCancelled())
    return absl::CancelledError("the job was cancelled");
  TAC_RETURN_IF_ERROR(checkLimits(*module, limits));
  return JobRun(job, *module, sink).run(isCancelled);
}

absl::StatusOr<v1::Plan> readStoredPlan(StringRef model, StringRef modelName) {
  const std::unique_ptr<MLIRContext> context = makeContext();
  TAC_ASSIGN_OR_RETURN(const OwningOpRef<ModuleOp> module,
                       readModule(model, modelName, context.get()));
  absl::StatusOr<v1::Plan> plan = storedPlan(*module);
  TAC_RETURN_IF_ERROR(at(inFile(modelName), plan.status()));
  return plan;
}

} // namespace tac
