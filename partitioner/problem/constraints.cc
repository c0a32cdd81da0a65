#include "partitioner/problem/constraints.h"

#include "hardware/profile.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

using OpRule = v1::Constraints::OpRule;

Constraint partitionLimit(int device, StringRef name, uint32_t most) {
  return {text("at most {0} on {1}", counted(most, "partition"), name),
          [=](search::Problem &problem) {
            std::optional<uint32_t> &limit = problem.devices[device].maxPartitions;
            limit = std::min(limit.value_or(most), most);
          }};
}

Constraint sizeLimit(int device, StringRef name, uint32_t least) {
  return {text("at least {0} in each partition on {1}", counted(least, "op"), name),
          [=](search::Problem &problem) {
            uint32_t &limit = problem.devices[device].minOps;
            limit = std::max(limit, least);
          }};
}

Constraint memoryLimit(int device, StringRef name, uint64_t bytes) {
  return {text("at most {0} of weights on {1}", counted(bytes, "byte"), name),
          [=](search::Problem &problem) {
            std::optional<uint64_t> &limit = problem.devices[device].memoryBytes;
            limit = std::min(limit.value_or(bytes), bytes);
          }};
}

std::string describe(const OpRule &rule) {
  std::vector<std::string> parts;
  if (!rule.name().empty())
    parts.push_back("name " + quote(rule.name()));
  if (!rule.type().empty())
    parts.push_back("type " + quote(rule.type()));
  if (rule.has_index())
    parts.push_back(text("index {0}{1}", rule.index(),
                         rule.has_last_index() ? text("-{0}", rule.last_index()) : ""));
  if (!rule.graph().empty())
    parts.push_back("graph " + quote(rule.graph()));
  return parts.empty() ? "all ops" : llvm::join(parts, ", ");
}

std::vector<const OpRule *> opRulesOf(const v1::Constraints &given) {
  std::vector<const OpRule *> rules(given.pin().pointer_begin(), given.pin().pointer_end());
  rules.insert(rules.end(), given.forbid().pointer_begin(), given.forbid().pointer_end());
  return rules;
}

class RuleReader {
public:
  RuleReader(const v1::Constraints &given, const ConstrainedModel &model)
      : given(given), model(model), selector(opRulesOf(given), model.regions) {}

  absl::StatusOr<std::vector<Constraint>> read() {
    for (const OpRule &rule : given.pin())
      TAC_RETURN_IF_ERROR(readRule(rule, /*isPin=*/true));
    for (const OpRule &rule : given.forbid())
      TAC_RETURN_IF_ERROR(readRule(rule, /*isPin=*/false));
    for (const v1::Constraints::DeviceLimits &limits : given.limits())
      TAC_RETURN_IF_ERROR(readLimits(limits));
    return std::move(constraints);
  }

private:
  /// Nothing for a device of the profile that is not in use.
  absl::StatusOr<std::optional<int>> deviceNamed(StringRef name) const {
    TAC_ASSIGN_OR_RETURN(const v1::Device *device, findDevice(model.profile, name));
    for (const auto [index, target] : llvm::enumerate(model.targets))
      if (&target.device == device)
        return static_cast<int>(index);
    return std::nullopt;
  }

  absl::Status checkPin(const OpAddress &address, int device) const {
    if (model.problem.graphs[address.graph].ops[address.op].runsOn(device))
      return absl::OkStatus();
    return absl::FailedPreconditionError(describeRefusal(model.facts, model.regions[address.graph],
                                                         address.op, model.targets[device]));
  }

  absl::Status readRule(const OpRule &rule, bool isPin) {
    TAC_ASSIGN_OR_RETURN(const std::optional<int> device, deviceNamed(rule.device()));
    const std::string description =
        text(isPin ? "pin {0} to {1}" : "forbid {0} on {1}", describe(rule),
             device ? model.targets[*device].device.name() : printable(rule.device()));
    absl::StatusOr<std::vector<OpAddress>> selected = selector.select(rule);
    TAC_RETURN_IF_ERROR(at(description, selected.status()));
    if (!device)
      return isPin ? absl::FailedPreconditionError(description +
                                                   ": that device is not among those to use")
                   : absl::OkStatus();
    if (isPin)
      for (const OpAddress &address : *selected)
        TAC_RETURN_IF_ERROR(at(description, checkPin(address, *device)));

    constraints.push_back({description,
                           [isPin, device = *device, ops = *selected](search::Problem &problem) {
                             for (const OpAddress &address : ops)
                               for (int other = 0; other < problem.deviceCount(); ++other)
                                 if ((other == device) != isPin)
                                   problem.graphs[address.graph].ops[address.op].keepOff(other);
                           },
                           *selected});
    return absl::OkStatus();
  }

  absl::Status readLimits(const v1::Constraints::DeviceLimits &limits) {
    TAC_ASSIGN_OR_RETURN(const std::optional<int> device, deviceNamed(limits.device()));
    if (!device)
      return absl::OkStatus();
    const std::string &name = model.targets[*device].device.name();
    if (*device == search::host)
      return invalid("{0} is the host, which takes no limits", name);
    if (limits.has_max_partitions())
      constraints.push_back(partitionLimit(*device, name, limits.max_partitions()));
    if (limits.has_min_ops())
      constraints.push_back(sizeLimit(*device, name, limits.min_ops()));
    if (limits.has_memory_bytes())
      constraints.push_back(memoryLimit(*device, name, limits.memory_bytes()));
    return absl::OkStatus();
  }

  const v1::Constraints &given;
  const ConstrainedModel &model;
  OpSelector selector;
  std::vector<Constraint> constraints;
};

} // namespace

absl::StatusOr<std::vector<Constraint>> readConstraints(const v1::Constraints &given,
                                                        const ConstrainedModel &model) {
  return RuleReader(given, model).read();
}

std::string describeRefusal(const ModelFacts &facts, const GraphRegion &region, size_t op,
                            const Target &target) {
  const OpView view = facts.view(region.ops[op]);
  const std::vector<std::string> reasons = target.rules.refusals(view, facts);
  return text("{0} cannot run op {1} ({2}) of graph {3}: {4}", target.device.name(), op,
              printable(view.type), quote(region.name),
              reasons.empty() ? "the whole graph must stay on the host"
                              : llvm::join(reasons, "; "));
}

std::vector<Constraint> takeLimits(search::Problem &problem) {
  std::vector<Constraint> limits;
  for (int index = 0; index < problem.deviceCount(); ++index) {
    search::Device &device = problem.devices[index];
    const std::string name = printable(device.name);
    if (const auto most = std::exchange(device.maxPartitions, std::nullopt))
      limits.push_back(partitionLimit(index, name, *most));
    if (const uint32_t least = std::exchange(device.minOps, 0); least > 1)
      limits.push_back(sizeLimit(index, name, least));
    if (const auto bytes = std::exchange(device.memoryBytes, std::nullopt))
      limits.push_back(memoryLimit(index, name, *bytes));
  }
  return limits;
}

absl::Status conflictAmong(const search::Problem &problem, std::vector<Constraint> constraints,
                           const search::SolveOptions &options) {
  // Each constraint is dropped in turn if the rest still conflict. Trying a run of them at once
  // gives the same subset, and takes few trials where thousands have no part in the conflict.
  size_t run = 1;
  for (size_t spared = 0; spared < constraints.size();) {
    run = std::min(run, constraints.size() - spared);
    search::Problem trial = problem;
    for (const auto [index, constraint] : llvm::enumerate(constraints))
      if (index < spared || index >= spared + run)
        constraint.apply(trial);
    if (search::isInfeasible(trial, options)) {
      const auto first = constraints.begin() + static_cast<ptrdiff_t>(spared);
      constraints.erase(first, first + static_cast<ptrdiff_t>(run));
      run *= 2;
    } else if (run > 1) {
      run /= 2;
    } else {
      ++spared;
    }
  }
  const auto descriptions =
      llvm::map_range(constraints, [](const Constraint &r) { return r.description; });
  return absl::FailedPreconditionError(text(constraints.size() == 1
                                                ? "this constraint cannot hold: {0}"
                                                : "these constraints cannot all hold: {0}",
                                            llvm::join(descriptions, "; ")));
}

} // namespace tac
