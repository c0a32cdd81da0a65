// Runs a connected group of ops in another layout, where that cancels more transposes or reshapes
// at its edge than it adds.

#include "dialect/op_semantics.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/rewrites/builders.h"

#include <mlir/IR/TypeUtilities.h>

#include <cmath>

using namespace mlir;

namespace tac::optimizer {
namespace {

using Ops = llvm::SmallSetVector<Operation *, 16>;

/// How the tensors of a group of ops change.
class Relayout {
public:
  virtual ~Relayout() = default;

  /// The op can run in the new layout.
  virtual bool takes(Operation *op) const = 0;
  /// The operand is data, and so changes its layout.
  virtual bool changes(OpOperand &operand) const = 0;
  /// The op is of the kind that converts between the layouts.
  virtual bool converts(Operation *op) const = 0;
  /// The converting op's operand is its result in the new layout; or, `isAfter` the group, the
  /// other way round.
  virtual bool cancels(Operation *op, bool isAfter) const = 0;

  /// `value` in the new layout. `through` is null, or the converting op that makes `value`.
  virtual Value enter(Replacement &make, Value value, Operation *through) const = 0;
  /// `old` from its form in the new layout; or, if that is not null, the result of its user
  /// `through`.
  virtual Value leave(Replacement &make, Value now, Value old, Operation *through) const = 0;
  /// The op in the new layout. `operands` are in it already.
  virtual Value recreate(Replacement &make, Operation *op,
                         MutableArrayRef<Value> operands) const = 0;
};

bool isOneElement(Value value) { return elementCount(value) == 1; }

class Transposed final : public Relayout {
public:
  explicit Transposed(Shape permutation)
      : permutation(std::move(permutation)), inverse(inversePermutation(this->permutation)) {}

  bool takes(Operation *op) const override {
    const auto hasRank = [&](Value value) { return rankOf(value) == rank(); };
    if (!isTfl(op) || !isAllStatic(op) || !llvm::all_of(op->getResults(), hasRank))
      return false;
    const OpKind kind = infoOf(op).kind;
    if (infoOf(op).isElementwise || kind == OpKind::Concatenation)
      return normalAxis(integerAttribute(op, "axis"), rank()) &&
             llvm::all_of(op->getOperands(), [&](Value operand) {
               return hasRank(operand) ||
                      (kind != OpKind::Concatenation && rankOf(operand) < rank() &&
                       (isStoredConstant(operand) || isOneElement(operand)));
             });
    if (!hasRank(op->getOperand(infoOf(op).dataOperand)))
      return false;
    if (llvm::is_contained({OpKind::MirrorPad, OpKind::Pad, OpKind::Padv2}, kind))
      return std::ssize(literalIntegers(op->getOperand(1)).value_or(Shape())) == 2 * rank();
    if (kind == OpKind::Slice)
      return literalSpans(op).has_value();
    const bool reduces = isReduction(kind) && !isQuantized(op->getOperand(0));
    return (reduces || kind == OpKind::Split || kind == OpKind::SplitV) &&
           !literalAxes(op->getOperand(axesOperand(op)), rank()).value_or(Shape()).empty();
  }

  bool changes(OpOperand &operand) const override {
    Operation *op = operand.getOwner();
    if (infoOf(op).isElementwise)
      return !isOneElement(operand.get());
    return isOp(op, OpKind::Concatenation) || operand.getOperandNumber() == infoOf(op).dataOperand;
  }

  bool converts(Operation *op) const override { return permutationOf(op).has_value(); }

  bool cancels(Operation *op, bool isAfter) const override {
    return *permutationOf(op) == (isAfter ? permutation : inverse);
  }

  Value enter(Replacement &make, Value value, Operation *through) const override {
    if (through)
      return build::transpose(make, through->getOperand(0),
                              permuted(*permutationOf(through), permutation));
    return build::transpose(make, make.reshape(value, padded(shapeOf(value), 1, rank())),
                            permutation);
  }

  Value leave(Replacement &make, Value now, Value /*old*/, Operation *through) const override {
    return build::transpose(make, now,
                            through ? permuted(inverse, *permutationOf(through)) : inverse);
  }

  Value recreate(Replacement &make, Operation *op, MutableArrayRef<Value> operands) const override {
    const auto types = llvm::map_to_vector(op->getResults(), [&](Value result) -> Type {
      return withShape(result, permuted(shapeOf(result), permutation));
    });
    SmallVector<NamedAttribute, 1> changes;
    if (isOp(op, OpKind::Concatenation)) {
      changes.push_back(
          make.integer("axis", inverse[*normalAxis(integerAttribute(op, "axis"), rank())]));
    } else if (isOp(op, OpKind::Slice)) {
      const auto begin = llvm::map_to_vector(*literalSpans(op), std::mem_fn(&Span::first));
      operands[1] = make.integers(permuted(begin, permutation));
      operands[2] = make.integers(permuted(shapeOf(op->getResult(0)), permutation));
    } else if (isReduction(infoOf(op).kind) || isOp(op, OpKind::Split) ||
               isOp(op, OpKind::SplitV)) {
      Value &axes = operands[axesOperand(op)];
      const Shape moved = permuted(inverse, *literalAxes(axes, rank()));
      axes = make.constant(Array{Shape(shapeOf(axes)), {moved.begin(), moved.end()}},
                           getElementTypeOrSelf(axes));
    } else if (!infoOf(op).isElementwise) {
      operands[1] = build::gather(make, make.reshape(operands[1], {rank(), 2}), 0, permutation);
    }
    return make.recreate(operands, types, changes);
  }

private:
  int64_t rank() const { return std::ssize(permutation); }
  static unsigned axesOperand(Operation *op) {
    return isOp(op, OpKind::Split) ? 0 : op->getNumOperands() - 1;
  }

  Shape permutation;
  Shape inverse;
};

class Reshaped final : public Relayout {
public:
  Reshaped(ArrayRef<int64_t> from, ArrayRef<int64_t> to) : from(from), to(to) {}

  bool takes(Operation *op) const override {
    const bool keepsRows = !from.empty() && !to.empty() && from.back() == to.back();
    const auto fits = [&](Value operand) {
      const bool isRow = keepsRows && rankOf(operand) > 0 && elementCount(operand) == from.back() &&
                         shapeOf(operand).back() == from.back();
      return shapeOf(operand) == ArrayRef(from) ||
             (isStoredConstant(operand) && (isRow || isOneElement(operand)));
    };
    return (infoOf(op).isElementwise || (keepsRows && isOp(op, OpKind::Softmax))) &&
           isAllStatic(op) && shapeOf(op->getResult(0)) == ArrayRef(from) &&
           llvm::all_of(op->getOperands(), fits);
  }

  bool changes(OpOperand &operand) const override { return !isConstantScalar(operand.get()); }
  bool converts(Operation *op) const override { return isReshape(op); }

  bool cancels(Operation *op, bool isAfter) const override {
    return shapeOf(isAfter ? op->getResult(0) : op->getOperand(0)) == ArrayRef(to);
  }

  Value enter(Replacement &make, Value value, Operation *through) const override {
    if (shapeOf(value) != ArrayRef(from))
      return make.reshape(value, ArrayRef(Shape{elementCount(value)}).take_front(to.size()));
    return make.reshape(through ? through->getOperand(0) : value, to);
  }

  Value leave(Replacement &make, Value now, Value old, Operation *through) const override {
    return make.reshape(now, shapeOf(through ? through->getResult(0) : old));
  }

  Value recreate(Replacement &make, Operation *op, MutableArrayRef<Value> operands) const override {
    return make.recreate(operands, withShape(op->getResult(0), to));
  }

private:
  Shape from;
  Shape to;
};

class Group {
public:
  Group(const Relayout &layout, Edit &edit) : layout(layout), edit(edit) {}

  /// Grows from `seeds` to their neighbours, and keeps the size that gains most.
  bool grow(ArrayRef<Operation *> seeds) {
    // This keeps the work linear. A larger group is turned piece by piece.
    constexpr size_t largest = 64;
    Ops found;
    const auto visit = [&](Operation *op) {
      if (op && found.size() < largest && !found.contains(op) && op->getNumResults() > 0 &&
          edit.producer(op->getResult(0)) && layout.takes(op))
        found.insert(op);
    };
    llvm::for_each(seeds, visit);
    double mostGained = 0;
    size_t bestSize = 0;
    for (size_t size = 1; size <= found.size(); ++size) {
      Operation *op = found[size - 1];
      for (OpOperand &operand : op->getOpOperands())
        if (layout.changes(operand) && !isStoredConstant(operand.get()))
          visit(operand.get().getDefiningOp());
      for (Operation *user : op->getUsers())
        if (found.size() < largest)
          visit(user);
      members.insert(op);
      if (const double own = llvm::has_single_bit(size) || size == found.size() ? gain() : 0;
          own > mostGained) {
        mostGained = own;
        bestSize = size;
      }
    }
    while (members.size() > bestSize)
      members.pop_back();
    return bestSize > 0;
  }

  bool turn() {
    for (Operation *op : members)
      for (const OpResult old : op->getResults()) {
        const Value now = inNewLayout(old, op);
        bool hasOtherUsers = false;
        for (OpOperand &use : old.getUses())
          if (Operation *user = use.getOwner(); isConversion(user))
            edit.replace(user->getResult(0), layout.leave(edit.at(user), now, old, user));
          else
            hasOtherUsers |= !isInner(use);
        if (hasOtherUsers)
          edit.replace(old, layout.leave(edit.at(op), now, old, nullptr));
      }
    return true;
  }

private:
  bool isConversion(Operation *op) const {
    return op && op->getNumResults() == 1 && edit.producer(op->getResult(0)) &&
           layout.converts(op) && !isStoredConstant(op->getOperand(0));
  }
  bool isInner(OpOperand &use) const {
    return members.contains(use.getOwner()) && layout.changes(use);
  }

  /// The work of converting a tensor, in elements. Starting a kernel takes as long as many.
  static double weightOf(Value value) { return static_cast<double>(elementCount(value)) + 4096; }

  double gainBefore(Value input) const {
    Operation *conversion = input.getDefiningOp();
    if (!isConversion(conversion))
      return -weightOf(input);
    // It would be turned from both of its ends.
    if (members.contains(conversion->getOperand(0).getDefiningOp()))
      return -HUGE_VAL;
    const bool goes = llvm::all_of(input.getUses(), [&](OpOperand &use) { return isInner(use); });
    return weightOf(input) * ((goes ? 1 : 0) - (layout.cancels(conversion, false) ? 0 : 1));
  }

  double gainAfter(Value result) const {
    int cancelled = 0;
    bool hasOtherUsers = false;
    for (OpOperand &use : result.getUses())
      if (isConversion(use.getOwner()))
        cancelled += layout.cancels(use.getOwner(), true) ? 1 : 0;
      else
        hasOtherUsers |= !isInner(use);
    return weightOf(result) * (cancelled - (hasOtherUsers ? 1 : 0));
  }

  double gain() const {
    double total = 0;
    llvm::SmallDenseSet<Value> inputs;
    for (Operation *op : members) {
      for (OpOperand &operand : op->getOpOperands()) {
        const Value input = operand.get();
        if (layout.changes(operand) && !isStoredConstant(input) &&
            !members.contains(input.getDefiningOp()) && inputs.insert(input).second)
          total += gainBefore(input);
      }
      for (const Value result : op->getResults())
        total += gainAfter(result);
    }
    return total;
  }

  Value inNewLayout(Value value, Operation *user) {
    if (const Value known = turned.lookup(value))
      return known;
    Operation *op = value.getDefiningOp();
    if (!members.contains(op)) {
      const Value entered = layout.enter(edit.at(user), value, isConversion(op) ? op : nullptr);
      return turned[value] = entered;
    }
    SmallVector<Value> operands;
    for (OpOperand &operand : op->getOpOperands())
      operands.push_back(layout.changes(operand) ? inNewLayout(operand.get(), op) : operand.get());
    Operation *now = layout.recreate(edit.at(op), op, operands).getDefiningOp();
    for (const auto [old, result] : llvm::zip(op->getResults(), now->getResults()))
      turned[old] = result;
    return turned.lookup(value);
  }

  const Relayout &layout;
  Edit &edit;
  Ops members;
  DenseMap<Value, Value> turned;
};

/// Tries to cancel `conversion` from the ops after it, and else from those before it.
bool sink(Operation *conversion, const Relayout &after, const Relayout &before, Edit &edit) {
  if (Group group(after, edit); group.grow(llvm::to_vector(conversion->getUsers())))
    return group.turn();
  Group group(before, edit);
  return group.grow(conversion->getOperand(0).getDefiningOp()) && group.turn();
}

} // namespace

bool sinkTranspose(Operation *op, Edit &edit) {
  const std::optional<Shape> permutation = permutationOf(op);
  return permutation &&
         sink(op, Transposed(inversePermutation(*permutation)), Transposed(*permutation), edit);
}

bool sinkReshape(Operation *op, Edit &edit) {
  if (!isReshape(op))
    return false;
  const ArrayRef<int64_t> from = shapeOf(op->getOperand(0));
  const ArrayRef<int64_t> to = shapeOf(op->getResult(0));
  return from != to && sink(op, Reshaped(to, from), Reshaped(from, to), edit);
}

} // namespace tac::optimizer
