#pragma once

// How ONNX Runtime is made to follow a plan: each node names its device, and the session's options
// name each device's execution provider.

#include "formats/common/model_format.h"
#include "partitioner/apply/partitioned_module.h"

namespace tac {

/// The entries of the model's metadata that are written beside the plan.
constexpr llvm::StringLiteral sessionMetadataName = "tac_session_options";
constexpr llvm::StringLiteral providersMetadataName = "tac_providers";
constexpr llvm::StringLiteral shapesMetadataName = "tac_input_shapes";

/// The execution provider of one of the plan's devices.
std::string providerOf(const ModelPlan &plan, llvm::StringRef device);

/// Gives each file of a split the sizes of the whole model's inputs that the plan was made for.
void noteInputShapesForSplit(const PartitionedModule &partitioned);

struct AnnotatedModel {
  /// Gives the nodes their devices, and adds the metadata.
  WriteOptions options;
  v1::SessionOptions session;
  /// If no session can follow the plan in one file.
  std::optional<std::string> warning;
};

/// `partitioned` must outlive the result.
AnnotatedModel annotateForOnnxRuntime(const PartitionedModule &partitioned);

} // namespace tac
