#include "partitioner/classic/alternatives.h"

#include "dialect/attributes.h"
#include "dialect/diagnostics.h"
#include "dialect/inference_type.h"
#include "dialect/op_semantics.h"
#include "partitioner/outlining/annotate.h"
#include "partitioner/problem/extraction.h"
#include "partitioner/rewrites/catalogue.h"
#include "partitioner/search/solver.h"
#include "partitioner/search/verifier.h"
#include "support/text.h"

#include <set>

using namespace mlir;

namespace tac {
namespace {

StringRef interfaceOf(Operation *op) { return stringOf(op->getAttr(attr::interfaceName)); }

/// Those of the function's own block, without constants.
std::vector<Operation *> workingOps(func::FuncOp function, const ModelFacts &facts) {
  std::vector<Operation *> ops;
  for (Block &block : function.getBody())
    for (Operation &op : bodyOps(block))
      if (!facts.isConstant(&op))
        ops.push_back(&op);
  return ops;
}

/// Marks a new copy and its ops, and names it by the type that does most of its work.
void describeCopy(func::FuncOp copy, const Target &target, const ModelFacts &facts) {
  const std::string &device = target.device.name();
  std::pair<double, StringRef> heaviest = {-1, nameOf(InferenceType::Float)};
  for (Operation *op : workingOps(copy, facts)) {
    const OpView view = facts.view(op);
    const StringRef type =
        nameOf(target.device.float_bytes() > 0 ? InferenceType::Float : inferenceTypeOf(view));
    setPlacement(view.op, device, type);
    heaviest = std::max(heaviest, {workOf(view).flops, type}, llvm::less_first());
  }
  setPlacement(copy, device, heaviest.second);
  copy.setName(text("{0}_{1}_{2}", interfaceOf(copy), device, heaviest.second));
  copy->removeAttr(attr::cost);
}

using Choices = search::PerDevice<func::FuncOp>;

double costOf(func::FuncOp function) {
  return function->getAttrOfType<FloatAttr>(attr::cost).getValueAsDouble();
}

/// By interface name, the cheapest function on each device.
absl::StatusOr<llvm::StringMap<Choices>> choicesIn(ModuleOp module, ArrayRef<Target> targets) {
  llvm::StringMap<Choices> choices;
  for (const func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (interfaceOf(function).empty())
      continue;
    TAC_ASSIGN_OR_RETURN(const Target *target, targetOf(function, targets));
    if (!target || !function->getAttrOfType<FloatAttr>(attr::cost) || !(costOf(function) >= 0) ||
        std::isinf(costOf(function)))
      return invalidOp(function, "{0} needs {1} and a finite {2}, which -tfl-compute-cost gives",
                       attr::device, attr::cost);
    Choices &own = choices[interfaceOf(function)];
    own.resize(targets.size());
    func::FuncOp &best = own[target - targets.begin()];
    if (!best || costOf(function) < costOf(best))
      best = function;
  }
  return choices;
}

/// By interface name and device, what a call costs beyond its compute.
absl::StatusOr<llvm::StringMap<search::PerDevice<double>>>
launchAndTransfersByInterface(const ModelFacts &facts, ArrayRef<Target> targets) {
  std::vector<GraphRegion> regions = findGraphRegions(facts, defaultTripCount);
  std::erase_if(regions, [](const GraphRegion &region) {
    return llvm::all_of(region.ops, [](Operation *op) { return interfaceOf(op).empty(); });
  });
  const search::Problem problem = extractProblem(facts, regions, targets);
  llvm::StringMap<search::PerDevice<double>> overheads;
  for (const auto [region, graph] : llvm::zip(regions, problem.graphs)) {
    TAC_ASSIGN_OR_RETURN(const search::Topology topology, search::Topology::of(graph));
    for (int device = 0; device < problem.deviceCount(); ++device) {
      search::Schedule eachAlone;
      for (int op = 0; op < topology.opCount(); ++op)
        eachAlone.push_back({device, {op}});
      const auto costs = search::partitionCosts(problem, topology, eachAlone);
      for (const auto [op, cost] : llvm::zip(region.ops, costs))
        if (!interfaceOf(op).empty())
          overheads[interfaceOf(op)].push_back(cost.launchAndTransfersUs());
    }
  }
  return overheads;
}

} // namespace

absl::StatusOr<const Target *> targetOf(Operation *op, ArrayRef<Target> targets) {
  const StringRef name = stringOf(op->getDiscardableAttr(attr::device));
  if (name.empty())
    return nullptr;
  for (const Target &target : targets)
    if (sameName(target.device.name(), name))
      return &target;
  return invalidOp(op, "{0} is on {1}, which the profile does not have", quote(name));
}

void rewriteFunction(func::FuncOp function, const v1::Device &device) {
  std::vector<Operation *> ops;
  // A rewrite erases the constants that it leaves unused, and none of those has a candidate.
  function.getBody().walk([&](Operation *op) {
    if (!candidatesFor(op, device).empty() && !isOp(op, OpKind::Dequantize))
      ops.push_back(op);
  });
  for (Operation *op : ops)
    rewriteFully(op, device);
}

void addAlternatives(ModuleOp module, ArrayRef<Target> targets) {
  std::set<std::pair<StringRef, std::string>> present;
  std::vector<func::FuncOp> originals;
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (!interfaceOf(function).empty() && !function.isExternal()) {
      present.emplace(interfaceOf(function), stringOf(function->getAttr(attr::device)));
      originals.push_back(function);
    }

  SmallVector<const Target *> hostLast(llvm::make_pointer_range(targets.drop_front()));
  hostLast.push_back(&targets.front());
  std::vector<std::pair<func::FuncOp, const Target *>> copies;
  SymbolTable symbols(module);
  for (func::FuncOp original : originals)
    for (const Target *target : hostLast)
      if (present.emplace(interfaceOf(original), target->device.name()).second) {
        func::FuncOp copy = copies.emplace_back(original.clone(), target).first;
        copy.setPrivate();
        symbols.insert(copy);
        rewriteFunction(copy, target->device);
      }

  const ModelFacts facts(module);
  for (auto [copy, target] : copies) {
    const bool isTaken =
        target == &targets.front() || llvm::all_of(workingOps(copy, facts), [&](Operation *op) {
          return target->rules.accepts(facts.view(op), facts);
        });
    symbols.remove(copy);
    if (!isTaken) {
      copy.erase();
      continue;
    }
    describeCopy(copy, *target, facts);
    symbols.insert(copy);
  }
}

absl::Status setAlternativeCosts(ModuleOp module, ArrayRef<Target> targets) {
  const ModelFacts facts(module);
  TAC_ASSIGN_OR_RETURN(const auto overheads, launchAndTransfersByInterface(facts, targets));
  for (const func::FuncOp function : facts.calls().functions()) {
    TAC_ASSIGN_OR_RETURN(const Target *target, targetOf(function, targets));
    const auto overhead = overheads.find(interfaceOf(function));
    if (!target || overhead == overheads.end() || function->hasAttr(attr::cost))
      continue;
    const auto device = static_cast<int>(target - targets.begin());
    const double us = computeCostOf(workingOps(function, facts), facts, targets, device).us +
                      overhead->second[device];
    function->setAttr(attr::cost, Builder(module).getF32FloatAttr(static_cast<float>(us)));
  }
  return absl::OkStatus();
}

absl::Status setComputeCosts(ModuleOp module, ArrayRef<Target> targets) {
  const ModelFacts facts(module);
  for (const func::FuncOp function : facts.calls().functions()) {
    TAC_ASSIGN_OR_RETURN(const Target *target, targetOf(function, targets));
    if (!target)
      continue;
    // In the attribute's own type, so that it is the sum of the ops' attributes.
    float total = 0;
    for (Operation *op : workingOps(function, facts)) {
      const OpView view = facts.view(op);
      total += static_cast<float>(target->model.costOf(view, workOf(view)).us);
    }
    function->setAttr(attr::cost, Builder(module).getF32FloatAttr(total));
  }
  return absl::OkStatus();
}

absl::Status pickAlternatives(ModuleOp module, ArrayRef<Target> targets) {
  TAC_ASSIGN_OR_RETURN(const llvm::StringMap<Choices> choices, choicesIn(module, targets));
  const auto choicesFor = [&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    Choices own = call ? choices.lookup(interfaceOf(op)) : Choices();
    for (func::FuncOp &function : own)
      if (function && function.getFunctionType() != call.getCalleeType())
        function = nullptr;
    return llvm::any_of(own, [](func::FuncOp function) { return function != nullptr; }) ? own
                                                                                        : Choices();
  };
  const ModelFacts facts(module);
  std::vector<GraphRegion> regions = findGraphRegions(facts, defaultTripCount);
  std::erase_if(regions, [&](const GraphRegion &region) {
    return llvm::all_of(region.ops, [&](Operation *op) { return choicesFor(op).empty(); });
  });

  // Calls are the ops of the problem, and whatever lies between them stays on the host.
  search::Problem problem = extractProblem(facts, regions, targets);
  for (auto [region, graph] : llvm::zip(regions, problem.graphs))
    for (auto [op, own] : llvm::zip(region.ops, graph.ops)) {
      own.keepOnHost();
      for (const auto [device, function] : llvm::enumerate(choicesFor(op)))
        own.costUs[device] = function ? std::optional(costOf(function)) : std::nullopt;
    }
  TAC_ASSIGN_OR_RETURN(const search::Solution solution, search::solve(problem, {}));
  TAC_RETURN_IF_ERROR(search::verifyPlan(problem, solution.plan));

  for (const auto [region, graph] : llvm::zip(regions, solution.plan.graphs))
    for (const search::Partition &partition : graph.partitions)
      for (const int op : partition.ops)
        if (Choices own = choicesFor(region.ops[op]); !own.empty()) {
          func::FuncOp picked = own[partition.device];
          cast<func::CallOp>(region.ops[op]).setCallee(picked.getName());
          setPlacement(region.ops[op], stringOf(picked->getAttr(attr::device)),
                       stringOf(picked->getAttr(attr::inferenceType)));
        }
  return absl::OkStatus();
}

} // namespace tac
