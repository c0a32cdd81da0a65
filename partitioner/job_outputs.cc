#include "partitioner/job_outputs.h"

#include "dialect/diagnostics.h"
#include "formats/model_io.h"
#include "hardware/onnx_runtime.h"
#include "partitioner/classic/alternatives.h"
#include "partitioner/deploy/annotations.h"
#include "partitioner/deploy/composites.h"
#include "partitioner/deploy/runtime_metadata.h"
#include "partitioner/deploy/split.h"
#include "partitioner/deploy/stock_advice.h"
#include "partitioner/deploy/stored_plan.h"
#include "partitioner/explain/explain.h"
#include "partitioner/explain/fixes.h"
#include "partitioner/outlining/annotate.h"
#include "partitioner/planning/pooling_indices.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <mlir/IR/Verifier.h>

using namespace mlir;

namespace tac {

bool JobOutputs::wantsDeployableModel() const {
  return wants(v1::ARTIFACT_KIND_MODEL) && formatWithId(job.format()).isDeployable;
}

bool JobOutputs::wantsDeployableFile() const {
  return wantsDeployableModel() || needs().split || needs().composites ||
         wants(v1::ARTIFACT_KIND_RUNTIME_METADATA);
}

OutputNeeds JobOutputs::needs() const {
  return {.split = wants(v1::ARTIFACT_KIND_SPLIT) || wants(v1::ARTIFACT_KIND_SIGNATURES),
          .composites = wants(v1::ARTIFACT_KIND_COMPOSITES)};
}

void JobOutputs::warn(ArrayRef<std::string> warnings) {
  for (const std::string &warning : warnings)
    if (!llvm::is_contained(summary.warnings(), warning))
      summary.add_warnings(warning);
}

absl::Status JobOutputs::emit(v1::ArtifactKind kind, ContentWriter writer, StringRef fileName) {
  v1::Artifact artifact;
  artifact.set_kind(kind);
  artifact.set_file_name(fileName.str());
  return wants(kind) ? sink(artifact, writer) : absl::OkStatus();
}

absl::Status JobOutputs::emitText(v1::ArtifactKind kind, function_ref<std::string()> contents) {
  return emit(kind, [&](llvm::raw_ostream &stream) {
    stream << contents();
    return absl::OkStatus();
  });
}

absl::Status JobOutputs::writeAsItIs(ModuleOp module) {
  return emit(v1::ARTIFACT_KIND_MODEL, [&](llvm::raw_ostream &stream) {
    return writeModule(module, job.format(), job.print_locations(), stream);
  });
}

absl::Status JobOutputs::writeDescriptions(const ModelPlan &plan, const Sources &sources) {
  *summary.mutable_plan() = plan.message;
  if (const auto count =
          llvm::count_if(plan.message.rewrites(), std::mem_fn(&v1::Plan::Rewrite::inexact)))
    warn(text("the profile's inexact rewrites changed {0}, so results may differ by some "
              "quantization steps",
              counted(count, "op")));
  if (const std::optional<std::string> warning = warningOfPoolingIndices(plan))
    warn(*warning);
  // The plan of the strategy "delegate" has the faults of the first accelerator's delegate.
  for (const v1::DelegateFault &fault : plan.message.delegate_faults())
    if (plan.message.strategy() == "delegate" &&
        fault.device() == plan.problem.targets()[search::host + 1].device.name())
      warn(fault.description());
  TAC_RETURN_IF_ERROR(emitText(v1::ARTIFACT_KIND_PROBLEM, [&] {
    return toJson(plan.problem.toMessage(), JsonDefaults::Omit);
  }));
  TAC_RETURN_IF_ERROR(
      emitText(v1::ARTIFACT_KIND_PLAN, [&] { return toJson(plan.message, JsonDefaults::Print); }));
  if (!wants(v1::ARTIFACT_KIND_EXPLANATION))
    return absl::OkStatus();
  TAC_ASSIGN_OR_RETURN(v1::Explanation explanation, explain(plan, sources, job));
  if (summary.has_optimization())
    *explanation.mutable_optimization() = summary.optimization();
  if (summary.has_preview())
    *explanation.mutable_preview() = summary.preview();
  if (hasTriedOptimizer || summary.has_optimization())
    addRemedies(explanation);
  const auto defaults = job.explain().overview() ? JsonDefaults::Omit : JsonDefaults::Print;
  return emitText(v1::ARTIFACT_KIND_EXPLANATION, [&] { return toJson(explanation, defaults); });
}

absl::Status JobOutputs::applyAndWrite(const ModelPlan &plan) {
  using Writer = absl::Status (JobOutputs::*)(const PartitionedModule &);
  SmallVector<Writer> writers;
  if (wants(v1::ARTIFACT_KIND_RUNTIME_METADATA))
    writers.push_back(&JobOutputs::writeRtmeta);
  if (wants(v1::ARTIFACT_KIND_MODEL))
    writers.push_back(wantsDeployableModel() ? &JobOutputs::writeReordered
                                             : &JobOutputs::writeAnnotated);
  if (needs().composites)
    writers.push_back(&JobOutputs::writeComposites);
  if (needs().split)
    writers.push_back(&JobOutputs::writeSplit);
  for (const Writer &writer : writers) {
    const PartitionedModule partitioned(plan, &writer == &writers.back() ? ApplyTo::Original
                                                                         : ApplyTo::Copy);
    TAC_RETURN_IF_ERROR((this->*writer)(partitioned));
  }
  return absl::OkStatus();
}

absl::Status JobOutputs::writeAnnotated(const PartitionedModule &partitioned) {
  ModuleOp module = partitioned.module;
  warn(dropStaleMetadata(module));
  annotate(partitioned.facts(), partitioned.partitions);
  if (job.layout() != v1::LAYOUT_INLINE)
    outline(module, partitioned.facts(), partitioned.partitions);
  if (job.layout() == v1::LAYOUT_ALTERNATIVES) {
    addAlternatives(module, partitioned.plan.problem.targets());
    TAC_RETURN_IF_ERROR(setAlternativeCosts(module, partitioned.plan.problem.targets()));
  }
  if (const ErrorCapture errors(module.getContext()); failed(verify(module)))
    return absl::InternalError(
        text("the partitioned module is not valid: {0}", messageOf(errors.status())));
  return writeAsItIs(module);
}

absl::Status JobOutputs::writeReordered(const PartitionedModule &partitioned) {
  warn(dropStaleMetadata(partitioned.module));
  if (runtimeOf(partitioned.module) == Runtime::OnnxRuntime)
    return writeForOnnxRuntime(partitioned);
  *summary.mutable_delegate_advice() = adviseStockDelegate(partitioned);
  // A delegate that fails to load says so itself, but nothing else would show wrong values.
  for (const v1::DelegateFault &fault : partitioned.plan.message.delegate_faults())
    if (!fault.fails_to_load())
      warn(fault.description());
  return emit(v1::ARTIFACT_KIND_MODEL,
              [&](llvm::raw_ostream &stream) { return writeWithPlan(partitioned, stream); });
}

absl::Status JobOutputs::writeForOnnxRuntime(const PartitionedModule &partitioned) {
  const AnnotatedModel model = annotateForOnnxRuntime(partitioned);
  *summary.mutable_session_options() = model.session;
  if (model.warning)
    warn(*model.warning);
  return emit(v1::ARTIFACT_KIND_MODEL, [&](llvm::raw_ostream &stream) {
    return writeWithPlan(partitioned, stream, model.options);
  });
}

absl::Status JobOutputs::writeRtmeta(const PartitionedModule &partitioned) {
  return emit(v1::ARTIFACT_KIND_RUNTIME_METADATA,
              [&](llvm::raw_ostream &stream) { return writeRuntimeMetadata(partitioned, stream); });
}

absl::Status JobOutputs::writeComposites(const PartitionedModule &partitioned) {
  if (const std::optional<std::string> warning = noNpuWarning(partitioned))
    warn(*warning);
  if (const std::optional<std::string> warning = pluginFailureWarning(partitioned))
    warn(*warning);
  wrapInComposites(partitioned);
  warn(dropStaleMetadata(partitioned.module));
  return emit(v1::ARTIFACT_KIND_COMPOSITES,
              [&](llvm::raw_ostream &stream) { return writeWithPlan(partitioned, stream); });
}

absl::Status JobOutputs::writeSplit(const PartitionedModule &partitioned) {
  warn(dropWholeModelMetadata(partitioned.module));
  const SplitModel split(partitioned);
  TAC_RETURN_IF_ERROR(emit(v1::ARTIFACT_KIND_SIGNATURES, [&](llvm::raw_ostream &stream) {
    return split.writeSignatures(stream);
  }));
  if (!wants(v1::ARTIFACT_KIND_SPLIT))
    return absl::OkStatus();
  warn(partitionWarnings(partitioned.module));
  if (const std::optional<std::string> warning = copiedWeightsWarning(partitioned.plan))
    warn(*warning);
  removeStoredMetadata(partitioned.module, manifestMetadataName);
  return split.writeFiles([&](StringRef name, ContentWriter writer) {
    return emit(v1::ARTIFACT_KIND_SPLIT, writer, name);
  });
}

} // namespace tac
