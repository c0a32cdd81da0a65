#pragma once

#include <mlir/IR/OpImplementation.h>

namespace tac::foreign {

/// Reads a value in short syntax into the attribute `name`, as the op's generic form holds it.
///
///   i32 i64 string any   an integer, a string, any attribute
///   true                 nothing: the key alone says so
///   name                 `@name`, as a string
///   list                 `[1, 2]`
///   #ENUM                a member of the dialect's enum, if one is there
///   <ATTR [ATTR {ATTR    an attribute of the dialect, from that bracket on
///   contraction          `batching_dims = [0] x [0], contracting_dims = [2] x [1]`
///   layouts              `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`
///   precisions           `[DEFAULT, HIGH]`
///
/// These make several attributes, and ignore `name`:
///   float_format         `e5m10`
///   ranges               `[0:4:2, 1:3]`
///   window               `{stride = [2, 2], pad = [[0, 1], [0, 1]]}`
mlir::ParseResult parseAttributeSyntax(mlir::OpAsmParser &parser, mlir::OperationState &state,
                                       llvm::StringRef name, llvm::StringRef kind);

} // namespace tac::foreign
