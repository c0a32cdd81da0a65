#pragma once

#include "partitioner/problem/sites.h"
#include "support/status.h"

#include <tac/v1/job.pb.h>

namespace tac {

using InputShapes = llvm::DenseMap<mlir::Value, Shape>;

/// Finds the arguments that the user gave sizes for. The error for an unknown name lists the
/// inputs.
absl::StatusOr<InputShapes>
resolveInputShapes(mlir::ModuleOp module,
                   const google::protobuf::RepeatedPtrField<v1::InputShape> &given);

/// A sentence for each thing that the prices take for granted.
std::vector<std::string> assumptionsOf(const ModelFacts &facts, llvm::ArrayRef<Site> sites,
                                       const InputShapes &given, uint32_t tripCount);

} // namespace tac
