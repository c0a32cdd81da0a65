#pragma once

#include "cost_models/target.h"

#include <deque>
#include <map>

namespace tac {

/// A way for a device to run an op that it refuses: a rewrite, and what becomes of each new op.
struct RewriteTree {
  /// The rewrites, each once, in the order in which they are first applied.
  llvm::SmallVector<v1::Rewrite> steps() const;

  /// Unspecified for a view, which is a reshape to or from a rank that the device does not take.
  /// The two views around a tensor of such a rank cancel. If the tensor crosses to another
  /// partition, its view moves into that partition.
  v1::Rewrite rewrite = v1::REWRITE_UNSPECIFIED;
  /// By new op. Null for one that the device takes as it is.
  llvm::SmallVector<const RewriteTree *> parts;
  OpCost cost;
  /// Shared by all of its ops; see `SupportRules::groupOf`.
  std::optional<int32_t> group;
  bool hasViews = false;
};

/// Finds the cheapest way to rewrite an op for a device, by trying rewrites on copies. The model is
/// never changed.
class RewriteFinder {
public:
  /// `targets` must outlive this, and this must outlive the trees.
  RewriteFinder(const ModelFacts &facts, llvm::ArrayRef<Target> targets);

  /// Null if no rewrite of the device leads to ops that it takes.
  const RewriteTree *find(const OpView &op, int device);

  /// What `find` gave; null if it was not asked.
  const RewriteTree *found(mlir::Operation *op, int device) const {
    return byOp.lookup({op, device});
  }

  /// The time of one reshape of `tensor`.
  static double reshapeUs(const TensorFacts &tensor, const Target &target);

private:
  /// All that a rewrite depends on, so that equal ops are tried only once.
  using CacheKey = std::vector<uintptr_t>;

  const RewriteTree *cheapest(const OpView &op, const Target &target);
  std::optional<RewriteTree> tryRewrite(const OpView &op, const Target &target,
                                        v1::Rewrite rewrite);
  const RewriteTree *asView(const OpView &op, const ModelFacts &scope, const Target &target);
  bool hasReliableShapes(const OpView &op);

  const ModelFacts &facts;
  llvm::ArrayRef<Target> targets;
  std::deque<RewriteTree> trees;
  std::map<CacheKey, const RewriteTree *> cache;
  llvm::DenseMap<std::pair<mlir::Operation *, int>, const RewriteTree *> byOp;
  /// The tensors whose declared shapes may not be those at run time. Found on first use.
  std::optional<llvm::DenseSet<mlir::Value>> unreliable;
};

} // namespace tac
