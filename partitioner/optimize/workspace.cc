#include "partitioner/optimize/workspace.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "partitioner/rewrites/catalogue.h"
#include "support/text.h"

using namespace mlir;

namespace tac::optimizer {
namespace {

/// A signature may name a tensor that is neither an input nor a result, and that would get lost.
bool exportsInnerTensors(func::FuncOp function) {
  return llvm::any_of(signaturesOf(function), [](const Signature &signature) {
    return llvm::any_of(llvm::concat<const Signature::Port>(signature.inputs, signature.outputs),
                        [](const Signature::Port &port) { return !port.value; });
  });
}

bool holdsGraphs(Operation *op) {
  return isa<func::FuncOp>(op) ||
         llvm::is_contained({OpKind::HloCase, OpKind::HloIf, OpKind::HloWhile, OpKind::If,
                             OpKind::TfIfRegion, OpKind::TfWhileRegion, OpKind::While},
                            infoOf(op).kind);
}

void collectOps(Operation *parent, std::vector<Operation *> &ops) {
  for (Region &region : parent->getRegions())
    for (Operation &op : region.getOps()) {
      ops.push_back(&op);
      if (op.getNumRegions() > 0 && holdsGraphs(&op))
        collectOps(&op, ops);
    }
}

} // namespace

void Ledger::record(StringRef name, StringRef device) {
  auto change = llvm::find_if(changes, [&](const v1::Optimization::Change &known) {
    return known.name() == name && known.device() == device;
  });
  if (change == changes.end()) {
    change = changes.emplace(changes.end());
    change->set_name(name.str());
    change->set_device(device.str());
  }
  change->set_count(change->count() + 1);
  ++total;
}

Workspace::Workspace(ModuleOp module, ArrayRef<Target> targets, Ledger &ledger)
    : module(module), targets(targets), ledger(ledger), facts(module) {
  // A runtime may put a kernel of its own in the place of a composite's body.
  DenseSet<Operation *> bodies;
  for (func::FuncOp function : facts.calls().functions())
    function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isOp(op, OpKind::HloComposite))
        bodies.insert_range(llvm::make_second_range(facts.calls().calleesOf(op)));
      const auto isDoubtful = [&](Value operand) {
        return doubtful.contains(operand.getDefiningOp());
      };
      if ((isOp(payloadOf(op), OpKind::Custom) && !isStateless(payloadOf(op))) ||
          llvm::any_of(payloadOf(op)->getOperands(), isDoubtful) ||
          llvm::any_of(op->getResults(),
                       [&](Value result) { return facts.tensor(result).dynamic; }))
        doubtful.insert(op);
    });
  for (func::FuncOp function : facts.calls().functions())
    if (function.getBody().hasOneBlock() && !bodies.contains(function) &&
        !exportsInnerTensors(function))
      editableFunctions.push_back(function);
}

std::vector<Operation *> Workspace::ops() const {
  std::vector<Operation *> all;
  for (const func::FuncOp function : editableFunctions)
    collectOps(function, all);
  return all;
}

std::vector<Operation *> Workspace::editableOps() {
  std::vector<Operation *> all = ops();
  std::erase_if(all, [&](Operation *op) { return !isEditable(op); });
  editable.insert_range(all);
  return all;
}

bool Workspace::isPure(Operation *op) const { return optimizer::isPure(op, facts); }

bool isPure(Operation *op, const ModelFacts &facts) {
  if (op->getNumOperands() == 0 || op->getNumResults() == 0 || !holdsGraphs(op->getParentOp()) ||
      !isStateless(op) || infoOf(op).isCustom || op->getDiscardableAttr(attr::skipped) ||
      facts.isStateful(op))
    return false;
  if (isTfl(op))
    return isRewritable(op);
  // A .tflite file holds other dialects' ops with attributes of its own.
  return llvm::is_contained<StringRef>({"chlo", "mhlo", "stablehlo", "tf"},
                                       op->getName().getDialectNamespace()) &&
         !operatorInfo(op) && !op->getDiscardableAttr(attr::resultInfos);
}

void Workspace::followOperands(Operation *op) {
  editable.erase(op);
  for (SmallVector<Operation *> pending = {op}; !pending.empty();) {
    op = pending.pop_back_val();
    const Decomposition *parts = facts.decompositionOf(op);
    if (facts.isMarker(op))
      llvm::append_range(pending, op->getUsers());
    if (facts.isMarker(op) || (parts && parts->kind != Decomposition::Kind::Body))
      facts.update(op);
  }
}

void Workspace::notifyOperationErased(Operation *op) {
  doubtful.erase(op);
  editable.erase(op);
  facts.forget(op);
}

void makeNewNamesUnique(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>()) {
    UniqueNames names;
    std::vector<OpResult> newTensors;
    for (const Value argument : function.getArguments())
      names.claim(tensorName(argument));
    function.walk([&](Operation *op) {
      for (const OpResult result : op->getResults())
        if (const DictionaryAttr info = tensorInfo(result); entry(info, tensor_field::index))
          names.claim(tensorName(result));
        else if (info && !isReturned(result))
          newTensors.push_back(result);
    });
    for (const OpResult result : newTensors)
      setTensorInfo(
          result, withEntry(tensorInfo(result), tensor_field::name,
                            StringAttr::get(module.getContext(), names.claim(tensorName(result)))));
  }
}

bool isReturned(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) { return !user->getNextNode(); });
}

bool isTfl(Operation *op) { return op->getName().getDialectNamespace() == "tfl"; }

bool isTensorFlow(Operation *op) { return op->getName().getDialectNamespace() == "tf"; }

} // namespace tac::optimizer
