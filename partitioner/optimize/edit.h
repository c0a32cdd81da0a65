#pragma once

#include "partitioner/optimize/workspace.h"
#include "partitioner/rewrites/replacement.h"

#include <list>

namespace tac::optimizer {

/// What must hold of an edit, on the ops that it touches.
enum class Guard : std::uint8_t {
  None,
  /// No device takes fewer of the ops, and none is predicted to be slower.
  NoWorse,
  /// No device takes fewer of the ops, and one is predicted to be faster.
  Faster,
};

/// One change to a graph: new ops, and the values that they stand for. Unless `commit` succeeds,
/// the module stays as it was.
class Edit {
public:
  Edit(Workspace &workspace, mlir::Operation *root) : workspace(workspace), root(root) {}
  Edit(const Edit &) = delete;
  Edit &operator=(const Edit &) = delete;
  ~Edit();

  /// Builds ops just before `op`, and named after it.
  Replacement &at(mlir::Operation *op);
  Replacement &make() { return at(root); }

  /// Returns true, so that a pattern can end with it.
  bool replace(mlir::Value old, mlir::Value now);
  /// Replaces the root's first result.
  bool replace(mlir::Value now) { return replace(root->getResult(0), now); }

  /// The op that computes `value`, if it is editable and in the root's block. Else null.
  mlir::Operation *producer(mlir::Value value) const;
  /// The same, if the value has no other use.
  mlir::Operation *soleProducer(mlir::Value value) const {
    return value.hasOneUse() ? producer(value) : nullptr;
  }
  bool isConstant(mlir::Value value) const { return workspace.facts.tensor(value).constant; }

  /// For new ops that the workspace's facts cannot judge.
  void skipGuard() { isGuarded = false; }

  /// Makes the replacements, and erases the ops that are left without a use.
  bool commit(mlir::RewriterBase &rewriter, Guard guard);

  Workspace &workspace;

private:
  using Ops = llvm::SmallSetVector<mlir::Operation *, 8>;

  bool takeNewOps();
  bool keepsInterface() const;
  void useNewValues(bool isNew);
  Ops findDeadOps() const;
  bool passes(Guard guard, const Ops &dead);
  void passOnIdentities();

  mlir::Operation *root;
  std::list<std::pair<mlir::Operation *, Replacement>> builders;
  Ops made;
  bool isGuarded = true;
  struct Change {
    mlir::Value old;
    mlir::Value now;
    bool isReturned;
    llvm::SmallVector<mlir::OpOperand *, 2> uses;
  };
  llvm::SmallVector<Change, 1> changes;
};

} // namespace tac::optimizer
