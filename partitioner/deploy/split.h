#pragma once

#include "partitioner/apply/partitioned_module.h"
#include "partitioner/outlining/outline.h"
#include "support/files.h"

#include <tac/v1/manifest.pb.h>

namespace tac {

constexpr llvm::StringLiteral manifestFileName = "manifest.json";
constexpr llvm::StringLiteral manifestMetadataName = "tac_manifest";

/// A warning, if weights that several partitions read make the split files much larger.
std::optional<std::string> copiedWeightsWarning(const ModelPlan &modelPlan);

/// A model cut into steps that each run by themselves.
class SplitModel {
public:
  /// `partitioned` was placed with `OutputNeeds::split`, and must outlive this.
  explicit SplitModel(const PartitionedModule &partitioned);

  /// One model for each step, then the manifest. No file's name comes from the model.
  absl::Status
  writeFiles(llvm::function_ref<absl::Status(llvm::StringRef name, ContentWriter)> emit) const;

  /// One .tflite with a signature for each step, and the manifest in its metadata.
  absl::Status writeSignatures(llvm::raw_ostream &stream) const;

private:
  void describeGraph(mlir::func::FuncOp entry,
                     const llvm::DenseMap<mlir::Operation *, mlir::func::FuncOp> &callees);

  mlir::ModuleOp module;
  /// Its steps name their functions under `signature`, in the order of `steps`.
  v1::Manifest manifest;
  std::vector<mlir::func::FuncOp> steps;
};

} // namespace tac
