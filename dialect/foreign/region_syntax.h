#pragma once

// The short syntax of ops with regions. Each has a grammar of its own.

#include <mlir/IR/OpImplementation.h>

namespace tac::foreign {

using RegionSyntax = mlir::ParseResult (*)(mlir::OpAsmParser &, mlir::OperationState &);

/// By `commonName`; null if the op has no such syntax.
RegionSyntax regionSyntaxOf(llvm::StringRef name);

/// Null unless the op is a graph, island, fetch or yield that loses nothing in its short syntax. In
/// generic form, each node of a graph would take four lines.
llvm::unique_function<void(mlir::Operation *, mlir::OpAsmPrinter &)>
executorPrinterOf(mlir::Operation *op);

/// `(%x: type, ...) { ... }`
mlir::ParseResult parseRegionAfterArguments(mlir::OpAsmParser &parser, mlir::OperationState &state);

} // namespace tac::foreign
