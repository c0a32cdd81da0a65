#pragma once

#include <mlir/IR/DialectRegistry.h>
#include <mlir/IR/MLIRContext.h>

#include <memory>

namespace tac {

/// The dialects that models of any format are read into.
void registerDialects(mlir::DialectRegistry &registry);

/// A single-threaded context that lets unknown dialects through. A context never frees a type or
/// an attribute, so it suits one job or a few.
std::unique_ptr<mlir::MLIRContext> makeContext();

} // namespace tac
