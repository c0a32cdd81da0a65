#include "partitioner/calibration/report_observations.h"

#include "cost_models/calibration/report_devices.h"
#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/search/baselines.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

bool isCustom(Operation *op) {
  return isOp(payloadOf(op), OpKind::Custom) || isOp(payloadOf(op), OpKind::CustomTf);
}

/// Such as "CONV_2D", perhaps with a description after a slash.
bool isBuiltinName(StringRef type) { return llvm::none_of(type.split('/').first, llvm::isLower); }

std::vector<Operation *> operatorsOf(const ModelFacts &facts, int subgraph) {
  std::vector<Operation *> operators;
  const ArrayRef<func::FuncOp> functions = facts.calls().functions();
  if (subgraph >= 0 && std::cmp_less(subgraph, functions.size()))
    for (Operation &op : bodyOps(func::FuncOp(functions[subgraph]).front()))
      if (!isLiteral(&op))
        operators.push_back(&op);
  return operators;
}

Operation *find(ArrayRef<Operation *> operators, const TimedNode &node) {
  const auto writesIt = [&](Operation *op) {
    std::string first =
        payloadOf(op)->getNumResults() == 0 ? "" : tensorName(op->getResult(0)).str();
    // A report's CSV has tabs for the commas of a name.
    const StringRef stem = StringRef(first).split(',').first;
    StringRef listed = node.outputs;
    return listed.consume_front("[") && listed.consume_front(stem) &&
           (stem.empty() || listed.find_first_of("],\t") == 0);
  };
  if (node.index)
    operators =
        *node.index < operators.size() ? operators.slice(*node.index, 1) : ArrayRef<Operation *>();
  const auto *found = llvm::find_if(operators, writesIt);
  return found == operators.end() ? nullptr : *found;
}

/// The operator that a row times, or null if the row is a delegate's. Corrects the row's kind
/// where only the model shows it.
absl::StatusOr<Operation *> identify(const MeasuredModel &model, TimedNode &row,
                                     ArrayRef<Operation *> operators) {
  const bool isInModel = row.index && *row.index < operators.size();
  // The Flex delegate numbers its kernels as the model does its operators.
  if (row.kind == TimedNode::Kind::DelegateKernel && isInModel &&
      opType(payloadOf(operators[*row.index])) == "custom:Flex" + row.type) {
    row.kind = TimedNode::Kind::Operator;
    return operators[*row.index];
  }
  // A delegate's nodes are numbered after the model's operators.
  if (row.kind == TimedNode::Kind::Operator && row.index && !isInModel &&
      !isBuiltinName(row.type)) {
    row.kind = TimedNode::Kind::DelegateNode;
    row.device = deviceKindOfDelegate(row.type);
  }
  if (row.kind != TimedNode::Kind::Operator)
    return nullptr;
  if (Operation *op = find(operators, row))
    return op;
  return invalid("{0} has no {1} operator that writes {2}; is it the model that was timed?",
                 quote(model.name()), printable(row.type), quote(row.outputs));
}

/// Shares the ops that have no row of their own among the delegates. A report does not list a
/// delegate's ops, so where several ran, the profile's rules decide what each accelerator took.
absl::StatusOr<std::map<int, std::vector<int>>> delegatedOps(const MeasuredModel &model,
                                                             ArrayRef<DelegatedTime> times,
                                                             const DenseSet<Operation *> &timed) {
  const auto refuse = [&](const std::string &cause) {
    return invalid("several delegates ran, and their ops cannot be told apart: by the profile, "
                   "{0}. Time one delegate at a time, with --use_xnnpack=false",
                   cause);
  };
  DenseMap<int, int> deviceOf;
  for (const DelegatedTime &time : times) {
    if (times.size() == 1 || time.device == search::host)
      continue;
    const search::DelegateRun run(model.problem(), model.primaryTopology(), time.device);
    for (const search::Partition &partition : run.candidates().take_front(time.partitions))
      for (const int op : partition.ops)
        if (!deviceOf.try_emplace(op, time.device).second)
          return refuse(text("two of them take op {0}", op));
  }
  const int otherwise = times.size() == 1 ? times.front().device : search::host;
  std::map<int, std::vector<int>> ops;
  for (int op = 0; op < model.primaryTopology().opCount(); ++op)
    if (!timed.contains(model.primaryRegion().ops[op]))
      ops[deviceOf.lookup_or(op, otherwise)].push_back(op);
  for (const DelegatedTime &time : times)
    if (times.size() > 1 && !ops.contains(time.device))
      return refuse(text("no op is left for {0}", model.problem().devices[time.device].name));
  return ops;
}

} // namespace

absl::StatusOr<std::vector<Observation>> observeReport(const MeasuredModel &model,
                                                       std::vector<TimedNode> rows,
                                                       const v1::Profile &profile,
                                                       StringRef accelerator) {
  std::vector<Observation> observations;
  const bool hasHexagon =
      llvm::any_of(rows, [](const TimedNode &row) { return row.device == DeviceKind::Dsp; });
  DenseSet<Operation *> timed;
  std::map<int, std::vector<Operation *>> operators;
  std::vector<TimedNode> kept;
  for (TimedNode &row : rows) {
    if (!operators.contains(row.subgraph))
      operators[row.subgraph] = operatorsOf(model.facts(), row.subgraph);
    TAC_ASSIGN_OR_RETURN(Operation * op, identify(model, row, operators[row.subgraph]));
    // With its own profiling on, the Hexagon delegate adds a row in cycles for each of its ops.
    if (op && hasHexagon && !isBuiltinName(row.type) && !isCustom(op))
      continue;
    kept.push_back(row);
    if (!op)
      continue;
    timed.insert(op);
    // The time of a control-flow op is that of its bodies.
    if (row.usPerCall > 0 && !model.facts().isConstant(op) && !isControlFlow(payloadOf(op)))
      observations.emplace_back(model.kernels(search::host, op)).measuredUs = row.usPerCall;
  }

  TAC_ASSIGN_OR_RETURN(const auto times, delegatedTimes(kept, profile, accelerator));
  TAC_ASSIGN_OR_RETURN(auto opsByDevice, delegatedOps(model, times, timed));
  for (const DelegatedTime &time : times)
    if (const std::vector<int> &ops = opsByDevice[time.device];
        time.microseconds > 0 && !ops.empty())
      observations.emplace_back(model.delegated(time.device, ops, time.includesTransfers))
          .measuredUs = time.microseconds;
  return observations;
}

} // namespace tac
