#pragma once

#include "partitioner/apply/partitioned_module.h"
#include "partitioner/explain/sources.h"
#include "partitioner/job.h"

namespace tac {

/// Writes the artifacts that a job asks for, and collects its summary.
class JobOutputs {
public:
  JobOutputs(const v1::Job &job, ArtifactSink sink) : job(job), sink(sink) {}

  bool wants(v1::ArtifactKind kind) const { return llvm::is_contained(job.artifacts(), kind); }
  /// Whether any artifact is, or describes, a file that a runtime loads.
  bool wantsDeployableFile() const;
  OutputNeeds needs() const;

  /// Leaves out a warning that has been given, as several outputs may have the same cause for one.
  void warn(llvm::ArrayRef<std::string> warnings);

  absl::Status writeAsItIs(mlir::ModuleOp module);
  /// The problem, the plan and the explanation.
  absl::Status writeDescriptions(const ModelPlan &plan, const Sources &sources);
  /// Each kind of partitioned model. The last is made from the plan's own module.
  absl::Status applyAndWrite(const ModelPlan &plan);

  v1::JobSummary summary;
  /// If so and the summary has no preview, the optimizer would change nothing.
  bool hasTriedOptimizer = false;

private:
  bool wantsDeployableModel() const;
  absl::Status emit(v1::ArtifactKind kind, ContentWriter writer, llvm::StringRef fileName = "");
  absl::Status emitText(v1::ArtifactKind kind, llvm::function_ref<std::string()> contents);

  absl::Status writeAnnotated(const PartitionedModule &partitioned);
  absl::Status writeReordered(const PartitionedModule &partitioned);
  absl::Status writeForOnnxRuntime(const PartitionedModule &partitioned);
  absl::Status writeRtmeta(const PartitionedModule &partitioned);
  absl::Status writeComposites(const PartitionedModule &partitioned);
  absl::Status writeSplit(const PartitionedModule &partitioned);

  const v1::Job &job;
  ArtifactSink sink;
};

} // namespace tac
