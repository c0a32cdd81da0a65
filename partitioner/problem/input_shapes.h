#pragma once

#include "dialect/analysis/model_facts.h"
#include "support/status.h"

#include <tac/v1/job.pb.h>

namespace tac {

using InputShapes = llvm::DenseMap<mlir::Value, Shape>;

/// Finds the arguments that the user gave sizes for. The error for an unknown name lists the
/// inputs. A dimension stays dynamic where only some names of an ONNX input's dimensions are given.
absl::StatusOr<InputShapes>
resolveInputShapes(mlir::ModuleOp module,
                   const google::protobuf::RepeatedPtrField<v1::InputShape> &given);

/// As `--input-shape` takes it, such as "1x?x3".
std::string describeShape(llvm::ArrayRef<int64_t> shape);

/// By its name, else by its position or its producer.
std::string describeTensor(mlir::Value value);

} // namespace tac
