#include "partitioner/rewrites/apply.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/catalogue.h"
#include "partitioner/rewrites/forms.h"
#include "partitioner/rewrites/patterns.h"

#include <llvm/ADT/SetVector.h>

using namespace mlir;

namespace tac {
namespace {

class FormApplier {
public:
  explicit FormApplier(MutableArrayRef<Piece> pieces) : pieces(pieces) {}

  void run() {
    for (Piece &piece : pieces) {
      blocks.insert(piece.ops.front()->getBlock());
      for (Operation *op : piece.ops)
        owners[op] = &piece;
    }
    for (Piece &piece : pieces)
      for (const auto &[index, form] : std::exchange(piece.forms, {}))
        expand(piece.ops[index], form, piece);
    for (Operation *view : views)
      lowerResult(view);
    for (Operation *view : views)
      lowerOperand(view);
    dropIdleViews();

    for (Piece &piece : pieces)
      piece.ops.clear();
    for (Block *block : blocks)
      for (Operation &op : *block)
        if (Piece *piece = owners.lookup(&op))
          piece->ops.push_back(&op);
  }

private:
  void expand(Operation *op, const Form *form, Piece &piece) {
    if (!form || form->rewrite == v1::REWRITE_UNSPECIFIED) {
      owners[op] = &piece;
      if (form)
        views.insert(op);
      return;
    }
    owners.erase(op);
    const std::vector<Operation *> made = rewrite(op, form->rewrite);
    if (made.size() != form->parts.size())
      llvm::reportFatalInternalError("a rewrite did not give the ops that were priced");
    for (const auto [part, own] : llvm::zip(made, form->parts))
      expand(part, own, piece);
  }

  /// A new reshape before `next`, in the piece of `neighbour`.
  Value reshapeBefore(Operation *next, Operation *neighbour, Value value, ArrayRef<int64_t> shape) {
    Replacement make(value.getDefiningOp(), next);
    const Value result = make.reshapeOp(value, shape);
    Piece *piece = owners.lookup(neighbour);
    owners[make.keep().front()] = piece;
    return result;
  }

  /// Makes a view yield rank 4. A user that needs the high rank restores it in its own piece.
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

  /// Makes a view read rank 4, from a reshape in the producer's piece if need be.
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

  /// Erases the views that now do nothing, but never the last op of a piece.
  void dropIdleViews() {
    DenseMap<Piece *, size_t> sizes;
    for (Piece *piece : llvm::make_second_range(owners))
      ++sizes[piece];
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
      eraseWithConstants(view);
    }
  }

  MutableArrayRef<Piece> pieces;
  DenseMap<Operation *, Piece *> owners;
  llvm::SetVector<Block *> blocks;
  /// In running order.
  llvm::SetVector<Operation *> views;
  DenseMap<Value, Value> loweredInputs;
};

} // namespace

void applyForms(MutableArrayRef<Piece> pieces) { FormApplier(pieces).run(); }

} // namespace tac
