#include "partitioner/optimize/edit.h"

#include "dialect/op_semantics.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::optimizer {
namespace {

/// How one device fares on some ops.
struct Tally {
  size_t taken = 0;
  size_t left = 0;
  size_t faults = 0;
  double us = 0;
};

SmallVector<Tally> tally(const Workspace &workspace, ArrayRef<Operation *> own,
                         ArrayRef<Operation *> neighbours) {
  SmallVector<Tally> tallies(workspace.targets.size());
  for (Operation *op : llvm::concat<Operation *const>(own, neighbours)) {
    if (workspace.facts.isConstant(op) || workspace.facts.isMarker(op))
      continue;
    const OpView view = workspace.facts.view(op);
    const bool isOwn = llvm::is_contained(own, op);
    for (auto [device, target, sum] : llvm::enumerate(workspace.targets, tallies)) {
      const Verdict verdict = device == 0 ? Verdict() : target.rules.judge(view, workspace.facts);
      ++(verdict.isTaken() ? sum.taken : sum.left);
      sum.faults += verdict.isFault() ? 1 : 0;
      // Whether an op fuses depends on its operand's other users, so all are priced alone.
      if (isOwn)
        sum.us += target.model.costOf(view, workOf(view)).us;
    }
  }
  return tallies;
}

} // namespace

Edit::~Edit() {
  takeNewOps();
  for (Operation *op : made)
    op->dropAllReferences();
  for (Operation *op : made) {
    workspace.notifyOperationErased(op);
    op->erase();
  }
}

Replacement &Edit::at(Operation *op) {
  for (auto &[place, builder] : builders)
    if (place == op)
      return builder;
  return builders.emplace_back(op, op).second;
}

bool Edit::replace(Value old, Value now) {
  changes.push_back({old, now, isReturned(old), {}});
  return true;
}

Operation *Edit::producer(Value value) const {
  Operation *op = value.getDefiningOp();
  return op && op->getBlock() == root->getBlock() && workspace.isEditable(op) ? op : nullptr;
}

bool Edit::takeNewOps() {
  bool isSound = true;
  for (Replacement &builder : llvm::make_second_range(builders)) {
    isSound &= builder.isSound();
    made.insert_range(builder.release());
  }
  return isSound;
}

bool Edit::keepsInterface() const {
  llvm::SmallDenseSet<Value> returned;
  return llvm::all_of(changes, [&](const Change &change) {
    Operation *op = change.now.getDefiningOp();
    if (change.now.getType() != change.old.getType() || change.now == change.old)
      return false;
    // A result stays a computed tensor of its own, which takes over the name.
    return !change.isReturned ||
           (op && !isStoredConstant(change.now) && (made.contains(op) || producer(change.now)) &&
            !isReturned(change.now) && returned.insert(change.now).second);
  });
}

void Edit::useNewValues(bool isNew) {
  for (const Change &change : changes)
    for (OpOperand *use : change.uses)
      use->set(isNew ? change.now : change.old);
}

Edit::Ops Edit::findDeadOps() const {
  SmallVector<Operation *> pending(made.begin(), made.end());
  for (const Change &change : changes)
    pending.push_back(change.old.getDefiningOp());
  Ops dead;
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    if (!op || dead.contains(op) ||
        !llvm::all_of(op->getUsers(), [&](Operation *user) { return dead.contains(user); }) ||
        !(made.contains(op) || isLiteral(op) || workspace.isPure(op)))
      continue;
    dead.insert(op);
    for (const Value operand : op->getOperands())
      pending.push_back(operand.getDefiningOp());
  }
  return dead;
}

bool Edit::passes(Guard guard, const Ops &dead) {
  if (guard == Guard::None || !isGuarded || workspace.targets.empty())
    return true;
  // Support for an op can depend on its operands, and for a comparison on its user.
  Ops neighbours;
  for (const Change &change : changes)
    for (OpOperand *use : change.uses)
      if (use->getOwner()->getNextNode())
        neighbours.insert(use->getOwner());
  for (Operation *op : dead)
    for (const Value operand : op->getOperands())
      if (getElementTypeOrSelf(operand).isInteger(1) && operand.getDefiningOp())
        neighbours.insert(operand.getDefiningOp());
  neighbours.remove_if([&](Operation *op) { return dead.contains(op) || made.contains(op); });

  const auto without = [](const Ops &ops, const Ops &others) {
    return llvm::filter_to_vector(ops, [&](Operation *op) { return !others.contains(op); });
  };
  const auto after = tally(workspace, without(made, dead), neighbours.getArrayRef());
  useNewValues(false);
  const auto before = tally(workspace, without(dead, made), neighbours.getArrayRef());
  useNewValues(true);

  // A bias that joins a layer adds a little to the bytes that the layer reads.
  constexpr double slack = 1.01;
  bool isFaster = false;
  for (const auto [old, now] : llvm::zip(before, after)) {
    if (now.faults > old.faults || (now.left > old.left && old.taken > 0))
      return false;
    if (old.left > 0)
      continue;
    if (guard == Guard::NoWorse && now.us > old.us * slack)
      return false;
    isFaster |= now.us < old.us;
  }
  return guard == Guard::NoWorse || isFaster;
}

void Edit::passOnIdentities() {
  llvm::stable_sort(changes,
                    [](const Change &a, const Change &b) { return a.isReturned > b.isReturned; });
  llvm::SmallDenseSet<Value> named;
  for (const Change &change : changes) {
    const bool isNewTensor =
        made.contains(change.now.getDefiningOp()) && !isStoredConstant(change.now);
    if ((change.isReturned || isNewTensor) && named.insert(change.now).second)
      passOnIdentity(change.old, cast<OpResult>(change.now));
  }
}

bool Edit::commit(RewriterBase &rewriter, Guard guard) {
  if (!takeNewOps() || changes.empty() || !keepsInterface())
    return false;
  Ops analyzed;
  const auto analyze = [&](const auto &self, Operation *op) -> void {
    if (!made.contains(op) || !analyzed.insert(op))
      return;
    for (const Value operand : op->getOperands())
      self(self, operand.getDefiningOp());
    workspace.facts.update(op);
  };
  for (Operation *op : made)
    analyze(analyze, op);
  for (Change &change : changes)
    for (OpOperand &use : change.old.getUses())
      if (!made.contains(use.getOwner()))
        change.uses.push_back(&use);

  useNewValues(true);
  const Ops dead = findDeadOps();
  double addedBytes = 0;
  for (Operation *op : made)
    addedBytes += literalBytes(op->getResult(0));
  for (Operation *op : dead)
    addedBytes -= literalBytes(op->getResult(0));
  if (!workspace.ledger.mayGrowBy(addedBytes) || !passes(guard, dead)) {
    useNewValues(false);
    return false;
  }

  workspace.ledger.bytesLeft -= addedBytes;
  passOnIdentities();
  for (Operation *op : std::exchange(made, {}))
    rewriter.getListener()->notifyOperationInserted(op, {});
  for (const Change &change : changes)
    for (OpOperand *use : change.uses)
      rewriter.modifyOpInPlace(use->getOwner(), [&] { workspace.followOperands(use->getOwner()); });
  for (Operation *op : dead)
    rewriter.eraseOp(op);
  return true;
}

} // namespace tac::optimizer
