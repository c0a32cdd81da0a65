#pragma once

// Which ops of other dialects are known, and what each amounts to in `tfl`.

#include "dialect/model_facts.h"

namespace tac::foreign {

class Translation;

struct KnownOp {
  void (*translate)(Translation &) = nullptr;
  /// The `tfl` types that it amounts to. None if it does no work.
  llvm::SmallVector<std::string, 1> types;
  /// Another type that can stand for the only one.
  llvm::StringRef alternative;
  /// It is priced like `types`, and computes something else.
  bool isOnlySimilar = false;
  bool isStateful = false;
  /// It passes its operand on unchanged, if the result has the same element type.
  bool mayBeMarker = false;
};

/// Null for an op of `tfl`, for control flow, and for what is not known.
const KnownOp *lookUp(mlir::Operation *op);

/// By `commonName`, in no order.
std::vector<llvm::StringRef> knownOpNames();

/// `facts` must know the op's operands. The result points into `op`'s tensors.
Meaning meaningOf(const KnownOp &known, const OpView &op, const ModelFacts &facts);

} // namespace tac::foreign
