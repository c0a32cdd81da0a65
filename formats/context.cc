#include "formats/context.h"

#include "dialect/foreign/dialects.h"
#include "dialect/tfl_dialect.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Quant/IR/Quant.h>

using namespace mlir;

namespace tac {

void registerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, func::FuncDialect, quant::QuantDialect, tfl::TFLDialect>();
  foreign::registerDialects(registry);
}

std::unique_ptr<MLIRContext> makeContext() {
  DialectRegistry registry;
  registerDialects(registry);
  auto context = std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->allowUnregisteredDialects();
  context->printOpOnDiagnostic(false);
  context->loadDialect<func::FuncDialect, tfl::TFLDialect>();
  return context;
}

} // namespace tac
