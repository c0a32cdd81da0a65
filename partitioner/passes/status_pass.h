#pragma once

#include "dialect/call_graph.h"
#include "support/status.h"

namespace tac {

/// Turns the status of a pass's `apply` into a diagnostic.
template <typename Base>
class StatusPass : public Base {
public:
  using Base::Base;

  virtual absl::Status apply(mlir::ModuleOp module) = 0;

protected:
  void runOnOperation() final {
    mlir::ModuleOp module = this->getOperation();
    if (!primaryFunction(module))
      return;
    if (const absl::Status status = apply(module); !status.ok()) {
      mlir::emitError(module.getLoc(), messageOf(status));
      this->signalPassFailure();
    }
  }
};

} // namespace tac
