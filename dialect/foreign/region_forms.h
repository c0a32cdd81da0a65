#pragma once

// The short forms of ops with regions, which each have a grammar of their own.

#include <mlir/IR/OpImplementation.h>

namespace tac::foreign {

using RegionForm = mlir::ParseResult (*)(mlir::OpAsmParser &, mlir::OperationState &);

/// By `commonName`; null if the op has no such form.
RegionForm regionFormOf(llvm::StringRef name);

/// Null unless the op is a graph, island, fetch or yield that loses nothing in its short form. In
/// generic form, each node of a graph would take four lines.
llvm::unique_function<void(mlir::Operation *, mlir::OpAsmPrinter &)>
executorPrinterOf(mlir::Operation *op);

/// `(%x: type, ...) { ... }`
mlir::ParseResult parseRegionAfterArguments(mlir::OpAsmParser &parser, mlir::OperationState &state);

/// `!tf_executor.control` or `!tf_executor.token`.
mlir::Type executorType(mlir::MLIRContext *context, llvm::StringRef name);

} // namespace tac::foreign
