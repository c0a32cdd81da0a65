#pragma once

#include "cost_models/target.h"

#include <cmath>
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
  /// By new op. Null for one that stays as it is.
  llvm::SmallVector<const RewriteTree *> parts;
  /// Without the views of its operands and results, whose costs depend on the ops beside it.
  OpCost cost;
  /// Shared by all of its ops; see `SupportRules::groupOf`.
  std::optional<int32_t> group;
  bool hasViews = false;
  /// By how much its constants are larger than those of the op.
  double addedBytes = 0;
};

/// Makes the tree's rewrites on `op`, and calls `visit` for each. Leaves the views as they are.
void expand(mlir::Operation *op, const RewriteTree &tree,
            llvm::function_ref<void(v1::Rewrite)> visit);

/// Where the ops of a tree meet the op's tensors of high rank.
struct OuterViews {
  /// A reshape that takes an operand to a shape of low rank.
  struct Entry {
    unsigned operand = 0;
    Shape shape;
    /// It yields a tensor of the model, and so stays even if it does nothing.
    bool stays = false;
  };

  llvm::SmallVector<Entry, 1> entries;
  /// By result, the shape in which it is computed. Empty if it only reshapes the first operand.
  llvm::SmallVector<Shape, 1> exits;
  /// Of the reshapes that remain between the tree's own ops.
  double innerUs = 0;
};

/// What a finder may do, where that is not what the profile allows each device.
struct RewriteChoices {
  std::optional<llvm::ArrayRef<int>> rewrites;
  /// A new op that the device refuses may stay, and run on the host.
  bool mayUseHost = false;
  /// For one op.
  double mostAddedBytes = HUGE_VAL;
};

/// Finds the cheapest way to rewrite an op for a device, by trying rewrites on copies. The model is
/// never changed.
class RewriteFinder {
public:
  /// `targets` must outlive this, and this must outlive the trees.
  RewriteFinder(const ModelFacts &facts, llvm::ArrayRef<Target> targets,
                RewriteChoices choices = {});

  /// Null if no rewrite of the device leads to ops that it takes.
  const RewriteTree *find(const OpView &op, int device);

  /// What `find` gave; null if it was not asked.
  const RewriteTree *found(mlir::Operation *op, int device) const {
    return byOp.lookup({op, device});
  }

  /// For the op and the device for which `find` gave this tree.
  const OuterViews &outerViewsOf(const OpView &op, const RewriteTree &tree, int device);

  /// The time of one reshape of `tensor`.
  static double reshapeUs(const TensorFacts &tensor, const Target &target);

private:
  /// All that a rewrite depends on, so that equal ops are tried only once.
  using CacheKey = std::vector<uintptr_t>;

  llvm::SmallVector<v1::Rewrite> candidates(mlir::Operation *op, const Target &target) const;
  const RewriteTree *cheapest(const OpView &op, const Target &target);
  std::optional<RewriteTree> tryRewrite(const OpView &op, const Target &target,
                                        v1::Rewrite rewrite);
  const RewriteTree *asView(const OpView &op, const ModelFacts &scope, const Target &target);
  bool hasReliableShapes(const OpView &op);

  const ModelFacts &facts;
  llvm::ArrayRef<Target> targets;
  RewriteChoices choices;
  /// How many rewrites are being tried, one within the other.
  int depth = 0;
  std::deque<RewriteTree> trees;
  std::map<CacheKey, const RewriteTree *> cache;
  std::map<const RewriteTree *, OuterViews> outerViews;
  llvm::DenseMap<std::pair<mlir::Operation *, int>, const RewriteTree *> byOp;
  /// The tensors whose declared shapes may not be those at run time. Found on first use.
  std::optional<llvm::DenseSet<mlir::Value>> unreliable;
};

} // namespace tac
