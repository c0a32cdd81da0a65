#pragma once

#include "cost_models/target.h"

#include <mlir/IR/PatternMatch.h>
#include <tac/v1/optimization.pb.h>

namespace tac::optimizer {

/// What has been done to a module so far. It is copied along with the module, to undo a step.
struct Ledger {
  /// `device` is for a repair.
  void record(llvm::StringRef name, llvm::StringRef device = "");
  bool mayGrowBy(double bytes) const { return bytes <= 0 || bytes <= bytesLeft; }

  std::vector<v1::Optimization::Change> changes;
  size_t total = 0;
  /// For new constants.
  double bytesLeft = 0;
};

/// A module that is being edited, with facts that follow the edits.
class Workspace : public mlir::RewriterBase::Listener {
public:
  /// With no `targets`, every edit is made, whatever it costs.
  Workspace(mlir::ModuleOp module, llvm::ArrayRef<Target> targets, Ledger &ledger);

  /// Those whose ops may change.
  llvm::ArrayRef<mlir::func::FuncOp> functions() const { return editableFunctions; }
  /// The ops of those functions and of their loops and branches, in order.
  std::vector<mlir::Operation *> ops() const;

  /// The op is free of effects, and its types describe its tensors fully and truly.
  bool isEditable(mlir::Operation *op) const {
    return editable.contains(op) || (!hasDoubtfulShapes(op) && isPure(op));
  }
  /// Those of `ops` that are. From now on, operands may be changed only through an `Edit`.
  std::vector<mlir::Operation *> editableOps();
  bool isPure(mlir::Operation *op) const;

  /// The op comes after one that decides a shape at run time. Old converters leave static shapes
  /// there that need not be the real ones.
  bool hasDoubtfulShapes(mlir::Operation *op) const { return doubtful.contains(op); }
  void trustShapesOf(mlir::Operation *op) { doubtful.erase(op); }

  /// Call this when an op has got another operand. Some of its facts refer to the old one.
  void followOperands(mlir::Operation *op);

  void notifyOperationErased(mlir::Operation *op) override;

  mlir::ModuleOp module;
  llvm::ArrayRef<Target> targets;
  Ledger &ledger;
  ModelFacts facts;

private:
  std::vector<mlir::func::FuncOp> editableFunctions;
  llvm::DenseSet<mlir::Operation *> doubtful;
  /// Found so by `editableOps`, and not changed since.
  llvm::DenseSet<mlir::Operation *> editable;
};

/// The op has no effects, and is of a kind that the optimizer may move or replace.
bool isPure(mlir::Operation *op, const ModelFacts &facts);

/// Tensors that different edits made from one may have got the same name.
void makeNewNamesUnique(mlir::ModuleOp module);

/// The value leaves its block, as a result of a function or of a region.
bool isReturned(mlir::Value value);

bool isTfl(mlir::Operation *op);
bool isTensorFlow(mlir::Operation *op);

} // namespace tac::optimizer
