#include "partitioner/passes/markers.h"

#include <llvm/ADT/SetVector.h>

using namespace mlir;

namespace tac {

void attachMarkers(const ModelFacts &facts, MutableArrayRef<Piece> pieces) {
  if (facts.markers().empty())
    return;
  DenseMap<Operation *, Piece *> pieceOf;
  for (Piece &piece : pieces)
    for (Operation *op : piece.ops)
      pieceOf[op] = &piece;

  DenseMap<Operation *, std::vector<Operation *>> following;
  for (Operation *marker : facts.markers()) {
    Operation *producer = facts.tensor(marker->getResult(0)).value.getDefiningOp();
    if (Piece *piece = pieceOf.lookup(producer);
        piece && producer->getBlock() == marker->getBlock()) {
      following[producer].push_back(marker);
      pieceOf[marker] = piece;
    }
  }
  DenseMap<Piece *, std::vector<Operation *>> leading;
  for (Operation *marker : llvm::reverse(facts.markers())) {
    llvm::SmallSetVector<Piece *, 2> users;
    for (Operation *user : marker->getUsers())
      users.insert(pieceOf.lookup(marker->getBlock()->findAncestorOpInBlock(*user)));
    if (users.size() == 1 && users.front() && pieceOf.try_emplace(marker, users.front()).second)
      leading[users.front()].push_back(marker);
  }

  for (Piece &piece : pieces) {
    std::vector<Operation *> ops = std::move(leading[&piece]);
    std::ranges::reverse(ops);
    std::vector<size_t> positions;
    for (Operation *op : piece.ops) {
      positions.push_back(ops.size());
      ops.push_back(op);
      llvm::append_range(ops, following.lookup(op));
    }
    for (size_t &position : llvm::make_first_range(piece.forms))
      position = positions[position];
    piece.ops = std::move(ops);
  }
}

} // namespace tac
