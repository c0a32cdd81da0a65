#pragma once

#include <mlir/IR/OpImplementation.h>

namespace tac {

/// Reads into `body` the generic op that follows a word such as `wraps`. Null after an error.
inline mlir::Operation *parseWrappedOp(mlir::OpAsmParser &parser, mlir::Block &body) {
  // MLIR takes the next token for the op's quoted name without looking at it.
  if (*parser.getCurrentLocation().getPointer() == '"')
    return parser.parseGenericOperation(&body, body.begin());
  parser.emitError(parser.getCurrentLocation(), "expected an op in generic form");
  return nullptr;
}

} // namespace tac
