#include "dialect/call_graph.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "dialect/vhlo_text.h"

#include <llvm/ADT/SetVector.h>

using namespace mlir;

namespace tac {
namespace {

void forEachSymbol(NamedAttribute named, function_ref<void(StringRef)> visit) {
  if (named.getName() == "decomposition" || named.getName() == "called_computations")
    llvm::for_each(vhloStrings(named.getValue()), visit);
  if (!isa<ArrayAttr, FlatSymbolRefAttr, OpaqueAttr>(named.getValue()))
    return;
  named.getValue().walk([&](FlatSymbolRefAttr symbol) { visit(symbol.getValue()); },
                        [&](OpaqueAttr opaque) {
                          // #tf_type.func<@name, {attributes}>
                          if (StringRef rest = opaque.getAttrData(); rest.consume_front("func<@"))
                            visit(rest.split(',').first.trim('"'));
                        });
}

} // namespace

bool isExported(func::FuncOp function) {
  return function->hasAttr(attr::entryFunction) || function->hasAttr(attr::exportedNames) ||
         function->hasAttr(attr::signatures);
}

func::FuncOp primaryFunction(ModuleOp module) {
  func::FuncOp primary;
  int bestRank = -1;
  for (auto function : module.getOps<func::FuncOp>()) {
    int rank = function.isPublic() ? 1 : 0;
    if (isExported(function))
      rank = 2;
    if (function.getName() == "main")
      rank = 3;
    if (rank > bestRank && !function.isExternal())
      std::tie(primary, bestRank) = std::pair(function, rank);
  }
  return primary;
}

func::CallOp forwardingCall(Block &block) {
  if (!llvm::hasNItems(block, 2) || isa<func::FuncOp>(block.getParentOp()))
    return nullptr;
  auto call = dyn_cast<func::CallOp>(block.front());
  const bool forwards = call && llvm::equal(call.getOperands(), block.getArguments()) &&
                        llvm::equal(call.getResults(), block.back().getOperands());
  return forwards ? call : nullptr;
}

CallGraph::CallGraph(ModuleOp module) {
  const func::FuncOp primary = primaryFunction(module);
  if (primary)
    inModuleOrder.push_back(primary);
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    byName[function.getName()] = function;
    if (function != primary)
      inModuleOrder.push_back(function);
  }
  for (func::FuncOp function : inModuleOrder) {
    auto &list = callees[function];
    if (inModuleOrder.size() == 1)
      break;
    function.getBody().walk([&](Operation *op) {
      for (const auto &[role, callee] : calleesOf(op)) {
        list.push_back(callee);
        called.insert(callee);
      }
    });
  }
  sortCallersFirst();
}

SmallVector<std::pair<StringRef, func::FuncOp>, 2> CallGraph::calleesOf(Operation *op) const {
  SmallVector<std::pair<StringRef, func::FuncOp>, 2> result;
  const auto add = [&](StringRef role, StringRef name) {
    if (const func::FuncOp function = byName.lookup(name))
      result.emplace_back(role, function);
  };
  if (auto call = dyn_cast<func::CallOp>(op)) {
    add("callee", call.getCallee());
  } else if (isOp(op, OpKind::CallOnce)) {
    add("session_init_function", stringOf(op->getAttr("session_init_function")));
  } else if (!op->isRegistered()) {
    for (const Attribute attributes :
         {op->getPropertiesAsAttribute(), static_cast<Attribute>(op->getRawDictionaryAttrs())})
      if (auto dictionary = dyn_cast_if_present<DictionaryAttr>(attributes))
        for (const NamedAttribute named : dictionary)
          forEachSymbol(named, [&](StringRef name) { add(named.getName(), name); });
  }
  return result;
}

void CallGraph::sortCallersFirst() {
  // Reverse post-order, with a stack of our own so that depth cannot overflow the real one.
  DenseSet<Operation *> seen;
  std::vector<std::pair<func::FuncOp, size_t>> stack;
  for (const func::FuncOp root : inModuleOrder) {
    if (seen.insert(root).second)
      stack.emplace_back(root, 0);
    while (!stack.empty()) {
      auto &[function, next] = stack.back();
      const auto &list = callees[function];
      if (next == list.size()) {
        inCallOrder.push_back(function);
        stack.pop_back();
      } else if (const func::FuncOp callee = list[next++]; seen.insert(callee).second) {
        stack.emplace_back(callee, 0);
      }
    }
  }
  std::ranges::reverse(inCallOrder);
}

bool CallGraph::isEntry(func::FuncOp function) const {
  return function == inModuleOrder.front() || isExported(function) || !called.contains(function);
}

std::vector<func::FuncOp> CallGraph::reachableFrom(ArrayRef<func::FuncOp> roots) const {
  llvm::SetVector<func::FuncOp, std::vector<func::FuncOp>> reached(roots.begin(), roots.end());
  for (size_t next = 0; next < reached.size(); ++next)
    if (const auto found = callees.find(reached[next]); found != callees.end())
      reached.insert_range(found->second);
  return reached.takeVector();
}

} // namespace tac
