#pragma once

// How an ONNX model is held in MLIR. docs/onnx.md describes it.

#include "dialect/info_fields.h"

namespace tac::onnx {

/// On the module: what the file says beside its graph.
constexpr llvm::StringLiteral modelAttribute = "onnx.model";
/// On a module that is split: a dictionary of strings, which each file gains as metadata.
constexpr llvm::StringLiteral partitionMetadataAttribute = "onnx.partition_metadata";
/// On an op: the version of its domain.
constexpr llvm::StringLiteral opsetAttribute = "onnx.opset";
/// On an op: what its node says beside operands and attributes.
constexpr llvm::StringLiteral nodeAttribute = "onnx.node";
/// On an op whose region holds the nodes of a QDQ group.
constexpr llvm::StringLiteral groupAttribute = "onnx.qdq";

/// Of the `tensorInfo` of an input: for each axis its symbolic name, or an empty string.
constexpr Field<mlir::ArrayAttr> dimensionNames{"dimensions"};

inline bool isOnnxModel(mlir::ModuleOp module) { return module->hasAttr(modelAttribute); }

inline mlir::DictionaryAttr modelInfo(mlir::ModuleOp module) {
  return module->getAttrOfType<mlir::DictionaryAttr>(modelAttribute);
}

inline bool isOnnxOp(mlir::Operation *op) { return op->getName().getDialectNamespace() == "onnx"; }

inline bool isGroup(mlir::Operation *op) {
  return op->hasAttr(groupAttribute) && op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock();
}

/// By a value of `TensorProto.DataType`. Null if it has no known element type.
mlir::Type elementTypeFor(int64_t dataType, mlir::MLIRContext *context);
std::optional<int64_t> dataTypeFor(mlir::Type element);

/// Stand for the element type where it is not known, and where the value is a sequence, or some
/// other thing that is no tensor.
mlir::Type unknownElement(mlir::MLIRContext *context);
mlir::Type sequenceElement(mlir::MLIRContext *context);
mlir::Type otherElement(mlir::MLIRContext *context);

/// Whether a model can declare an input or an output of this type. ONNX needs its rank.
bool isDeclarable(mlir::Type type);

} // namespace tac::onnx
