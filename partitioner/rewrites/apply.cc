#include "partitioner/rewrites/apply.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/catalogue.h"
#include "partitioner/rewrites/patterns.h"

#include <llvm/ADT/SetVector.h>

using namespace mlir;

namespace tac {
namespace {

class RewriteApplier {
public:
  RewriteApplier(MutableArrayRef<Partition> partitions, OpIds &ids)
      : partitions(partitions), ids(ids) {}

  void run(ArrayRef<ChosenRewrite> rewrites) {
    for (Partition &partition : partitions) {
      blocks.insert(partition.ops.front()->getBlock());
      for (Operation *op : partition.ops)
        owners[op] = &partition;
    }
    for (const auto &[op, tree] : rewrites)
      expand(op, tree, *owners.lookup(op), ids.lookup(op));
    for (Operation *view : views)
      lowerResult(view);
    for (Operation *view : views)
      lowerOperand(view);
    dropIdleViews();

    for (Partition &partition : partitions)
      partition.ops.clear();
    for (Block *block : blocks)
      for (Operation &op : *block)
        if (Partition *partition = owners.lookup(&op))
          partition->ops.push_back(&op);
  }

private:
  void expand(Operation *op, const RewriteTree *tree, Partition &partition, int id) {
    if (!tree || tree->rewrite == v1::REWRITE_UNSPECIFIED) {
      owners[op] = &partition;
      ids[op] = id;
      if (tree)
        views.insert(op);
      return;
    }
    owners.erase(op);
    ids.erase(op);
    const std::vector<Operation *> made = rewrite(op, tree->rewrite);
    if (made.size() != tree->parts.size())
      llvm::reportFatalInternalError("a rewrite did not give the ops whose costs were predicted");
    for (const auto [part, own] : llvm::zip(made, tree->parts))
      expand(part, own, partition, id);
  }

  /// A new reshape before `next`, in the partition of `neighbour`.
  Value reshapeBefore(Operation *next, Operation *neighbour, Value value, ArrayRef<int64_t> shape) {
    Replacement make(value.getDefiningOp(), next);
    const Value result = make.reshapeOp(value, shape);
    Operation *reshape = make.keep().front();
    owners.insert_or_assign(reshape, owners.lookup(neighbour));
    ids.insert_or_assign(reshape, ids.lookup(neighbour));
    return result;
  }

  /// Makes a view yield rank 4. A user that needs the high rank restores it in its own partition.
  void lowerResult(Operation *view) {
    Value result = view->getResult(0);
    const Shape shape(shapeOf(result));
    if (std::ssize(shape) <= commonRank)
      return;
    const Shape lowered = patterns::flattenedShape(shape);
    Replacement make(view);
    Operation *oldSizes = view->getOperand(1).getDefiningOp();
    view->setOperand(1, make.integers(lowered));
    make.keep();
    if (oldSizes->use_empty())
      oldSizes->erase();
    result.setType(withShape(result, lowered));
    // It is no longer the tensor that had this name.
    make.name(view->getResult(0), "view");

    llvm::SmallSetVector<Operation *, 4> users(result.user_begin(), result.user_end());
    for (Operation *user : users)
      if (!views.contains(user))
        user->replaceUsesOfWith(result, reshapeBefore(user, user, result, shape));
  }

  /// Makes a view read rank 4, from a reshape in the producer's partition if need be.
  void lowerOperand(Operation *view) {
    const Value input = view->getOperand(0);
    Operation *producer = input.getDefiningOp();
    if (rankOf(input) > commonRank) {
      Value &lowered = loweredInputs[input];
      if (!lowered)
        lowered = reshapeBefore(producer->getNextNode(), producer, input,
                                patterns::flattenedShape(shapeOf(input)));
      view->setOperand(0, lowered);
    } else if (views.contains(producer) && owners.lookup(producer) == owners.lookup(view)) {
      view->setOperand(0, producer->getOperand(0));
    }
  }

  /// Erases the views that now do nothing, but never the last op of a partition.
  void dropIdleViews() {
    DenseMap<Partition *, size_t> sizes;
    for (Partition *partition : llvm::make_second_range(owners))
      ++sizes[partition];
    for (Operation *view : llvm::reverse(views)) {
      Value result = view->getResult(0);
      const bool isIdentity =
          result.getType() == view->getOperand(0).getType() &&
          !entry(tensorInfo(result), tensor_field::index) &&
          llvm::all_of(result.getUsers(), [&](auto *user) { return owners.contains(user); });
      size_t &size = sizes[owners.lookup(view)];
      if (size == 1 || !(isIdentity || result.use_empty()))
        continue;
      --size;
      result.replaceAllUsesWith(view->getOperand(0));
      owners.erase(view);
      ids.erase(view);
      eraseWithConstants(view);
    }
  }

  MutableArrayRef<Partition> partitions;
  OpIds &ids;
  DenseMap<Operation *, Partition *> owners;
  llvm::SetVector<Block *> blocks;
  /// In running order.
  llvm::SetVector<Operation *> views;
  DenseMap<Value, Value> loweredInputs;
};

} // namespace

void applyRewrites(ArrayRef<ChosenRewrite> rewrites, MutableArrayRef<Partition> partitions,
                   OpIds &ids) {
  RewriteApplier(partitions, ids).run(rewrites);
}

} // namespace tac
