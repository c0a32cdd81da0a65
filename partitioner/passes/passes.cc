#include "partitioner/passes/passes.h"

#include "partitioner/options.h"
#include "partitioner/passes/annotate.h"
#include "partitioner/passes/outline.h"
#include "partitioner/placement.h"

using namespace mlir;

namespace tac {

#define GEN_PASS_DEF_ANNOTATEPASS
#define GEN_PASS_DEF_OUTLINEPASS
#define GEN_PASS_DEF_UNPARTITIONPASS
#include <partitioner/passes/passes.h.inc>

namespace {

/// Turns the status of a pass's `apply` into a diagnostic.
template <typename Base>
class StatusPass : public Base {
public:
  using Base::Base;

  virtual absl::Status apply(ModuleOp module) = 0;

protected:
  void runOnOperation() final {
    ModuleOp module = this->getOperation();
    if (!primaryFunction(module))
      return;
    if (const absl::Status status = apply(module); !status.ok()) {
      emitError(module.getLoc(), messageOf(status));
      this->signalPassFailure();
    }
  }
};

struct AnnotatePass : StatusPass<impl::AnnotatePassBase<AnnotatePass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override {
    v1::PartitionOptions options;
    TAC_RETURN_IF_ERROR(setProfile(options, profile));
    options.mutable_devices()->Add(devices.begin(), devices.end());
    TAC_ASSIGN_OR_RETURN(const v1::Strategy chosen, strategyNamed(strategy));
    options.set_strategy(chosen);

    TAC_RETURN_IF_ERROR(unpartition(module));
    TAC_ASSIGN_OR_RETURN(const auto placement, Placement::find(module, options, {}));
    reorder(placement->facts(), placement->pieces());
    annotate(placement->facts(), placement->pieces());
    markPieces(placement->pieces());
    return absl::OkStatus();
  }
};

struct OutlinePass : StatusPass<impl::OutlinePassBase<OutlinePass>> {
  absl::Status apply(ModuleOp module) override {
    const ModelFacts facts(module);
    TAC_ASSIGN_OR_RETURN(const std::vector<Piece> pieces, annotatedPieces(module, facts));
    outline(module, facts, pieces);
    return absl::OkStatus();
  }
};

struct UnpartitionPass : StatusPass<impl::UnpartitionPassBase<UnpartitionPass>> {
  absl::Status apply(ModuleOp module) override { return unpartition(module); }
};

} // namespace
} // namespace tac
