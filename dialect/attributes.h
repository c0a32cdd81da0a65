#pragma once

// The discardable attributes that the project reads and writes. docs/formats.md describes them.

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinAttributes.h>

namespace tac {

namespace attr {

// The result of partitioning.
constexpr llvm::StringLiteral device = "tac.device";
constexpr llvm::StringLiteral inferenceType = "tac.inference_type";
constexpr llvm::StringLiteral interfaceName = "tac.interface_name";
constexpr llvm::StringLiteral cost = "tac.cost";
/// Between annotating and outlining, marks the first op of each partition.
constexpr llvm::StringLiteral partitionStart = "tac.partition";

// Read from the input, as in TAC.
/// Keeps an op on the host.
constexpr llvm::StringLiteral skipped = "tac.skip_target_annotation";
constexpr llvm::StringLiteral compilerVersion = "tac.delegate_compiler_version";

// What a .tflite file says beyond ops and types.
constexpr llvm::StringLiteral model = "tfl.model";
constexpr llvm::StringLiteral subgraph = "tfl.subgraph";
constexpr llvm::StringLiteral signatures = "tfl.signatures";
constexpr llvm::StringLiteral operatorInfo = "tfl.operator";
constexpr llvm::StringLiteral resultInfos = "tfl.tensors";
constexpr llvm::StringLiteral argumentInfo = "tfl.tensor";

// As TensorFlow writes them.
constexpr llvm::StringLiteral description = "tfl.description";
constexpr llvm::StringLiteral metadata = "tfl.metadata";
constexpr llvm::StringLiteral schemaVersion = "tfl.schema_version";
constexpr llvm::StringLiteral isVariable = "tfl.is_variable";
constexpr llvm::StringLiteral entryFunction = "tf.entry_function";
constexpr llvm::StringLiteral exportedNames = "tf_saved_model.exported_names";
constexpr llvm::StringLiteral indexPath = "tf_saved_model.index_path";
constexpr llvm::StringLiteral savedModel = "tf_saved_model.semantics";

} // namespace attr

/// An entry of a dictionary that may be null; null if it is missing or of another kind.
template <typename AttrT = mlir::Attribute>
AttrT entry(mlir::DictionaryAttr dictionary, llvm::StringRef key) {
  return dictionary ? llvm::dyn_cast_if_present<AttrT>(dictionary.get(key)) : AttrT();
}

/// The value of an integer or boolean attribute that may be null.
std::optional<int64_t> integerOf(mlir::Attribute attribute);

/// The value of a string attribute that may be null; else empty.
llvm::StringRef stringOf(mlir::Attribute attribute);

/// The elements of an array attribute that may be null; else empty.
llvm::ArrayRef<mlir::Attribute> elementsOf(mlir::Attribute attribute);

/// A copy of `dictionary`, which may be null, with `key` set to `value`.
mlir::DictionaryAttr withEntry(mlir::DictionaryAttr dictionary, llvm::StringRef key,
                               mlir::Attribute value);

/// What the model's file says about a tensor beyond its type. May be null.
mlir::DictionaryAttr tensorInfo(mlir::Value value);

void setTensorInfo(mlir::OpResult result, mlir::DictionaryAttr info);

/// Empty if the location holds no name.
llvm::StringRef nameIn(mlir::Location location);

/// From the tensor's info, else `tf.entry_function`, else the op's location. May be empty.
llvm::StringRef tensorName(mlir::Value value);

/// The names that `tf.entry_function` lists under `key`, "inputs" or "outputs".
llvm::SmallVector<llvm::StringRef> entryNames(mlir::func::FuncOp function, llvm::StringRef key);

} // namespace tac
