#pragma once

#include "formats/common/constant_reader.h"
#include "formats/tflite/tensor_spec.h"
#include "formats/tflite/verifier.h"

#include <llvm/ADT/BitVector.h>
#include <mlir/IR/Builders.h>

namespace tac::tflite {

/// Reads the tensors of one subgraph.
class TensorReader {
public:
  TensorReader(const VerifiedFile &file, const wire::SubGraph &subgraph, ConstantReader &constants,
               mlir::MLIRContext *context);

  /// Errors name the tensor.
  absl::StatusOr<TensorSpec> read(int32_t index);

  /// The tensors that have not been asked for, directly or through another's quantization.
  std::vector<int32_t> unread() const;

private:
  absl::StatusOr<TensorSpec> read(const wire::Tensor &tensor, int32_t index);
  mlir::Type readShape(const wire::Tensor &tensor, mlir::Type element, bool isScalarIfEmpty,
                       mlir::NamedAttrList &info);
  absl::StatusOr<mlir::Type> readQuantization(const wire::Tensor &tensor, mlir::Type storage,
                                              bool hasData, mlir::NamedAttrList &info);
  absl::StatusOr<mlir::Attribute> readDetails(const wire::QuantizationParameters &quantization);
  absl::StatusOr<tfl::SparsityAttr> readSparsity(const wire::SparsityParameters &sparsity,
                                                 mlir::NamedAttrList &info);
  absl::StatusOr<mlir::Attribute> readData(const wire::Tensor &tensor, const TensorSpec &spec,
                                           llvm::StringRef data);

  const VerifiedFile &file;
  const wire::SubGraph &subgraph;
  ConstantReader &constants;
  mlir::Builder builder;
  llvm::BitVector wasRead;
  llvm::BitVector isInput;
  /// Interned once, as nearly every tensor has them.
  mlir::StringAttr indexKey;
  mlir::StringAttr nameKey;
};

/// The type of a tensor's data: its stored shape, and the storage type of its elements.
mlir::RankedTensorType dataTypeOf(const TensorSpec &tensor);

} // namespace tac::tflite
