#include "dialect/tfl_dialect.h"
#include "partitioner/passes/passes.h"
#include "partitioner/passes/status_pass.h"
#include "partitioner/rewrites/catalogue.h"
#include "support/text.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace tac {

#define GEN_PASS_DEF_REWRITEPASS
#include <partitioner/passes/passes.h.inc>

namespace {

struct RewritePass : StatusPass<impl::RewritePassBase<RewritePass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override {
    v1::Device device;
    for (const StringRef name : rewrites) {
      const std::optional<v1::Rewrite> named = rewriteNamed(name);
      if (!named)
        return invalid("unknown rewrite {0}", quote(name));
      device.add_rewrites(*named);
    }
    // A rewrite erases the constants and dequantize ops before it that it leaves unused, so go
    // forwards: nothing that is still to come is erased.
    std::vector<Operation *> ops;
    module.walk([&](Operation *op) { ops.push_back(op); });
    for (Operation *op : ops)
      rewriteFully(op, device);
    return absl::OkStatus();
  }
};

} // namespace
} // namespace tac
