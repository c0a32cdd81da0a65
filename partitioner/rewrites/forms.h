#pragma once

#include "partitioner/problem/target.h"

#include <deque>
#include <map>

namespace tac {

/// A way for a device to run an op that it refuses: a rewrite, and what becomes of each new op.
struct Form {
  /// The rewrites, each once, in the order in which they are first applied.
  llvm::SmallVector<v1::Rewrite> steps() const;

  /// Unspecified for a view: a reshape to or from a rank that the device does not take. The two
  /// views around a tensor of such a rank cancel, or the one left over goes to its other side.
  v1::Rewrite rewrite = v1::REWRITE_UNSPECIFIED;
  /// By new op. Null for one that the device takes as it is.
  llvm::SmallVector<const Form *> parts;
  double costUs = 0;
  /// Shared by all of its ops; see `SupportRules::groupOf`.
  std::optional<int32_t> group;
  bool hasViews = false;
  /// Some of `costUs` comes from estimated coefficients.
  bool isEstimate = false;
};

/// Finds the cheapest legal form of ops, by trying rewrites on copies. The model is never changed.
class FormFinder {
public:
  /// `targets` must outlive this, and this must outlive the forms.
  FormFinder(const ModelFacts &facts, llvm::ArrayRef<Target> targets);

  /// Null if no rewrite of the device leads to ops that it takes.
  const Form *find(const OpView &op, int device);

  /// What `find` gave; null if it was not asked.
  const Form *found(mlir::Operation *op, int device) const { return byOp.lookup({op, device}); }

  /// The time of one reshape of `tensor`.
  static double reshapeUs(const TensorFacts &tensor, const Target &target);

private:
  /// All that a form depends on, so that like ops are tried once.
  using Likeness = std::vector<uintptr_t>;

  const Form *cheapest(const OpView &op, const Target &target);
  std::optional<Form> tryRewrite(const OpView &op, const Target &target, v1::Rewrite rewrite);
  const Form *asView(const OpView &op, const ModelFacts &scope, const Target &target);
  bool hasReliableShapes(const OpView &op);

  const ModelFacts &facts;
  llvm::ArrayRef<Target> targets;
  std::deque<Form> forms;
  std::map<Likeness, const Form *> byLikeness;
  llvm::DenseMap<std::pair<mlir::Operation *, int>, const Form *> byOp;
  /// The tensors whose declared shapes may not be those at run time. Found on first use.
  std::optional<llvm::DenseSet<mlir::Value>> unreliable;
};

} // namespace tac
