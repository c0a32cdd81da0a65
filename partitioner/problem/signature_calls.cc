#include "partitioner/problem/signature_calls.h"

#include "dialect/attributes.h"
#include "dialect/signatures.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

using namespace mlir;

namespace tac {
namespace {

constexpr StringRef cachePrefix = "kv_cache";

/// An entry function's inputs or outputs, by their names in signatures and by their own.
using Ports = std::map<StringRef, Value>;

Ports portsOf(func::FuncOp function, bool ofInputs) {
  Ports ports;
  for (const Signature &signature : signaturesOf(function))
    for (const Signature::Port &port : ofInputs ? signature.inputs : signature.outputs)
      if (port.value)
        ports.emplace(port.name, port.value);
  const ValueRange values = ofInputs ? ValueRange(function.getArguments())
                                     : ValueRange(function.back().back().getOperands());
  for (const Value value : values)
    if (const StringRef name = tensorName(value); !name.empty())
      ports.emplace(name, value);
  return ports;
}

class StateFinder {
public:
  explicit StateFinder(const ModelFacts &facts) : facts(facts) {
    for (const func::FuncOp function : facts.calls().functions())
      if (facts.calls().isEntry(function))
        entries.emplace_back(portsOf(function, true), portsOf(function, false));
  }

  void addCaches() {
    for (const auto &[inputs, outputs] : entries)
      for (const auto &[name, input] : inputs)
        if (const auto output = outputs.find(name);
            name.starts_with(cachePrefix) && output != outputs.end() && fits(input, output->second))
          add(name, input, output->second);
  }

  absl::Status addNamed(StringRef inputName, StringRef outputName) {
    std::vector<StringRef> known;
    for (const auto &[inputs, outputs] : entries) {
      llvm::append_range(known, llvm::make_first_range(inputs));
      const auto input = inputs.find(inputName);
      if (input == inputs.end())
        continue;
      const auto output = outputs.find(outputName);
      if (output == outputs.end())
        return invalid("a graph with this input has no output {0}{1}", quote(outputName),
                       didYouMean(outputName, llvm::to_vector(llvm::make_first_range(outputs))));
      if (!fits(input->second, output->second))
        return invalid("the output {0} has another shape or type", quote(outputName));
      add(input->first, input->second, output->second);
    }
    if (!llvm::is_contained(known, inputName))
      return invalid("the model has no such input{0}", didYouMean(inputName, known));
    return absl::OkStatus();
  }

  CarriedState state;

private:
  bool fits(Value input, Value output) const {
    return facts.tensor(input).shape == facts.tensor(output).shape &&
           facts.tensor(input).element.name == facts.tensor(output).element.name;
  }

  void add(StringRef name, Value input, Value output) {
    if (state.values.insert(input).second && names.insert(name).second)
      state.distinct.push_back(input);
    state.values.insert(facts.tensor(output).value);
  }

  const ModelFacts &facts;
  /// The inputs and the outputs of each.
  std::vector<std::pair<Ports, Ports>> entries;
  DenseSet<StringRef> names;
};

} // namespace

absl::StatusOr<EntryRuns> readSignatureWeights(const CallGraph &calls,
                                               const v1::PartitionOptions &options) {
  EntryRuns runs;
  if (options.signature_weights().empty())
    return runs;
  std::map<StringRef, func::FuncOp> functions;
  for (const func::FuncOp function : calls.functions())
    for (const Signature &signature : signaturesOf(function))
      functions.emplace(signature.key, function);
  for (const v1::SignatureWeight &given : options.signature_weights()) {
    const auto found = functions.find(given.key());
    if (found == functions.end()) {
      const auto keys = llvm::to_vector(llvm::make_first_range(functions));
      return invalid("the model has no signature {0}; it has {1}{2}", quote(given.key()),
                     keys.empty() ? "none" : llvm::join(llvm::map_range(keys, quote), ", "),
                     didYouMean(given.key(), keys));
    }
    if (!(given.weight() > 0 && given.weight() <= 1e9))
      return invalid("the weight of signature {0} must be above 0, and at most 1e9",
                     quote(given.key()));
    runs[found->second] = given.weight();
  }
  return runs;
}

absl::StatusOr<CarriedState> findCarriedState(const ModelFacts &facts,
                                              const v1::PartitionOptions &options) {
  StateFinder finder(facts);
  finder.addCaches();
  for (const v1::StateTensor &given : options.state())
    TAC_RETURN_IF_ERROR(at(
        "state " + quote(given.input()),
        finder.addNamed(given.input(), given.output().empty() ? given.input() : given.output())));
  return std::move(finder.state);
}

std::optional<Constraint> keepStateOn(int device, const CarriedState &state,
                                      const ConstrainedModel &model) {
  // Both hold a graph, and an index into its ops or tensors.
  std::vector<std::pair<size_t, size_t>> ops;
  std::vector<std::pair<size_t, int>> tensors;
  for (const auto [index, region, graph] : llvm::enumerate(model.regions, model.problem.graphs)) {
    const std::vector<Value> values = tensorValuesOf(model.facts, region);
    for (const auto [op, own] : llvm::enumerate(graph.ops)) {
      const size_t before = tensors.size();
      for (const int tensor : llvm::concat<const int>(own.inputs, own.outputs))
        if (state.values.contains(values[tensor]))
          tensors.emplace_back(index, tensor);
      if (tensors.size() == before)
        continue;
      if (!own.runsOn(device))
        return std::nullopt;
      ops.emplace_back(index, op);
    }
  }
  return Constraint{text("the state stays on {0}", model.targets[device].device.name()),
                    [=](search::Problem &problem) {
                      for (const auto &[graph, op] : ops)
                        for (int other = 0; other < problem.deviceCount(); ++other)
                          if (other != device)
                            problem.graphs[graph].ops[op].keepOff(other);
                      for (const auto &[graph, index] : tensors) {
                        search::Tensor &tensor = problem.graphs[graph].tensors[index];
                        tensor.uploadUs[device] = tensor.downloadUs[device] = 0;
                      }
                    }};
}

} // namespace tac
